"""Parsing the cells of a column as numbers, categories, dates or times. No other package parses a value.

Each kind of column has a method `fit`, which returns None if the cells are not of that kind.
"""

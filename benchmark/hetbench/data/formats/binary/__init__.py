"""The files of other programs, which their libraries give as DataFrames.

Each reader imports its library itself: most are slow to import, and only in the extra `formats`.
"""

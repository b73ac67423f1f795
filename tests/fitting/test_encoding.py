import numpy as np
from numpy import nan

from hetbench.fitting import encoding
from hetbench.fitting.encoding import Encoder


def test_missing_values_and_categories_are_encoded_from_training_rows_only():
    X = np.array([[1, 0], [3, 2], [nan, 2], [8, nan], [1000, 1], [nan, 0]])
    encoder = Encoder([1]).fit(X[:4])
    assert encoder.transform(X[:4]).tolist() == [[1, 1, 0], [3, 0, 1], [3, 0, 1], [8, 0, 0]]
    assert encoder.transform(X[4:]).tolist() == [[1000, 0, 0], [3, 1, 0]]
    assert np.isnan(X).sum() == 3


def test_a_missing_value_is_imputed_though_training_had_none():
    assert Encoder().fit(np.array([[1.0], [2], [9]])).transform(np.array([[nan]])).tolist() == [[2]]


def test_columns_that_are_empty_in_training():
    encoder = Encoder([0]).fit(np.array([[nan, nan, 1], [nan, nan, 2]]))
    assert encoder.transform(np.array([[0, nan, 5]])).tolist() == [[0, 5]]


def test_rare_categories_are_all_zeros(monkeypatch):
    monkeypatch.setattr(encoding, "MAX_CATEGORIES", 2)
    assert Encoder([0]).fit_transform(np.array([[2.0], [2], [0], [1], [1]])).tolist()[1:4] == [[0, 1], [0, 0], [1, 0]]


def test_a_column_of_ticks_and_blanks_keeps_what_it_says():
    X = np.array([[1, 5], [nan, 6], [1, 7]])
    assert Encoder().fit(X).transform(X).tolist() == [[5, 1], [6, 0], [7, 1]]
    assert Encoder().fit(X).transform(X[:1]).tolist() == [[5, 1]]

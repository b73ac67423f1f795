"""A method of your own: any class with scikit-learn's `fit` and `predict` will do."""

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin


class ShrunkenCentroids(ClassifierMixin, BaseEstimator):
    """The nearest class mean, after moving each standardised mean towards zero by `threshold`."""

    def __init__(self, threshold=0.0):
        self.threshold = threshold

    def fit(self, X, y):
        self.classes_ = np.unique(y)
        self.mean_, self.scale_ = X.mean(axis=0), X.std(axis=0) + 1e-12
        centroids = (np.array([X[y == label].mean(axis=0) for label in self.classes_]) - self.mean_) / self.scale_
        self.centroids_ = np.sign(centroids) * np.maximum(np.abs(centroids) - self.threshold, 0)
        return self

    def decision_function(self, X):
        return (X - self.mean_) / self.scale_ @ self.centroids_.T - (self.centroids_**2).sum(axis=1) / 2

    def predict(self, X):
        return self.classes_[self.decision_function(X).argmax(axis=1)]

"""A stacked ensemble of tuned standard models and LightGBM."""

from hetbench.baselines.stack.estimators import StackClassifier, StackRegressor

__all__ = ["StackClassifier", "StackRegressor"]

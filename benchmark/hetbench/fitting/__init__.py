"""What every estimator shares: the encoding of columns, inner folds, and scikit-learn's conventions."""

"""Code that the estimators share: column encoding, inner folds, losses, and scikit-learn's conventions."""

"""What the estimators share: compilation, elementary functions, the layout of arrays, folds and encoding."""

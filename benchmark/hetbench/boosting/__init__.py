"""The boosters: estimators validate, the driver loops, kernels compute."""

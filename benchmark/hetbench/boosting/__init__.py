"""The paper's boosters (Algorithm 1), as scikit-learn estimators.

The estimators validate the data and the settings. `compiled` then runs the algorithm with the paper's tanh learners, or
`plain` runs it in Python with any other base learner.
"""

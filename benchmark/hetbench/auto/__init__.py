"""The automatic booster, `hetboost-auto`: several kinds of learner, weighted by their held-out scores.

A fit goes through the modules in this order. `columns` and `inputs` turn the table into numbers, `rows` merges
duplicate rows and makes the folds, and `feature_views` transforms the features in four ways. `learners` then fits the
candidates, using `radial`, `trees` and `greedy`. Finally `combining` weights them and calibrates their sum.
"""

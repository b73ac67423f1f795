"""The automatic booster, `hetboost-auto`: learners of unlike complexity, each penalised, and weighted on held-out rows.

A fit goes through the modules in this order. `columns` and `inputs` turn the table into numbers, `rows` chooses the
rows and makes the folds, and `feature_views` transforms the features in four ways. `learners` then fits the candidates:

- kernel ridge regressions (`radial`, and `laplace` with its `metric`);
- random trees (`trees`) and greedy trees (`greedy`, with its `pairs`);
- neural networks (`network`, with its `embedding` and its `descent`).

Finally `combining` weights them and calibrates their sum.
"""

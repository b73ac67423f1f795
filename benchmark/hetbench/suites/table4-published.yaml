title: Table 4, by the recipe behind the printed numbers
note: >-
  As inferred from the authors' script, the boosters have 100 rounds, η = 0 and four fifths of the training rows.
  Each column stands under its own data set; the paper prints four of them under other headings.
metric: ndcg@3
datasets: [birds, emotions, flags, scene, yeast]
methods:
  - id: pal-s-1
    estimator: hetbench.HetBoostClassifier
    params: {loss: pick_all_labels, projection: subspace, learning_rate: 1, eta: 0, n_estimators: 100}
    subsample: 0.8
  - id: pal-g-1
    estimator: hetbench.HetBoostClassifier
    params: {loss: pick_all_labels, projection: gaussian, learning_rate: 1, eta: 0, n_estimators: 100}
    subsample: 0.8
  - id: pal-hd-1
    estimator: hetbench.HetBoostClassifier
    params: {loss: pick_all_labels, projection: none, learning_rate: 1, eta: 0, n_estimators: 100}
    subsample: 0.8
  - id: pal-s-0.1
    estimator: hetbench.HetBoostClassifier
    params: {loss: pick_all_labels, projection: subspace, learning_rate: 0.1, eta: 0, n_estimators: 100}
    subsample: 0.8
  - id: pal-g-0.1
    estimator: hetbench.HetBoostClassifier
    params: {loss: pick_all_labels, projection: gaussian, learning_rate: 0.1, eta: 0, n_estimators: 100}
    subsample: 0.8
  - id: pal-hd-0.1
    estimator: hetbench.HetBoostClassifier
    params: {loss: pick_all_labels, projection: none, learning_rate: 0.1, eta: 0, n_estimators: 100}
    subsample: 0.8
  - cocoa
  - ecc
  - frakel

title: The wide collection
datasets:
  [allaml, colon, prostate, tox-171, glioma, lymphoma, nci9, lung, arcene, madelon, basehock, lsvt, micromass,
   dbworld]
methods:
  - pal-s-0.1
  - pal-g-0.1
  - pal-hd-0.1
  - id: pal-s-no-penalty
    about: pal-s-0.1 with η = 0
    group: ε = 0.1
    label: s, η = 0
    estimator: hetbench.HetBoostClassifier
    params: {loss: pick_all_labels, projection: subspace, learning_rate: 0.1, eta: 0}
  - guided-s
  - hetboost-auto
  - svm
  - logistic-regression
  - elastic-net
  - pls
  - extra-trees
  - random-forest
  - lightgbm
  - stack
  - dummy

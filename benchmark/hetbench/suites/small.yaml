title: The small collection
datasets:
  [sonar, ionosphere, credit-german, credit-approval, diabetes, vehicle, glass, heart, hepatitis, arrhythmia,
   soybean, tic-tac-toe, contraceptive, biodegradation, climate, hill-valley]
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
  - xgboost
  - catboost
  - stack
  - dummy

# The built-in methods. Each entry has the keys of a method in a suite file, and `about` for `hetbench list`.
# One that keeps its id for a numeric target gives its regressor under `for_numbers`.

- id: exp-s
  about: The paper's booster, exponential loss, random subspaces
  group: Exp
  label: s reg
  estimator: hetbench.HetBoostClassifierCV
  params: {loss: exponential, projection: subspace}
  tasks: [binary]

- id: exp-g
  about: The paper's booster, exponential loss, Gaussian projections
  group: Exp
  label: g reg
  estimator: hetbench.HetBoostClassifierCV
  params: {loss: exponential, projection: gaussian}
  tasks: [binary]

- id: exp-hd
  about: The paper's booster, exponential loss, all features
  group: Exp
  label: HD reg
  estimator: hetbench.HetBoostClassifierCV
  params: {loss: exponential, projection: none}
  tasks: [binary]

- id: log-s
  about: The paper's booster, logistic loss, random subspaces
  group: Log
  label: s reg
  estimator: hetbench.HetBoostClassifierCV
  params: {loss: logistic, projection: subspace}
  tasks: [binary]

- id: log-g
  about: The paper's booster, logistic loss, Gaussian projections
  group: Log
  label: g reg
  estimator: hetbench.HetBoostClassifierCV
  params: {loss: logistic, projection: gaussian}
  tasks: [binary]

- id: log-hd
  about: The paper's booster, logistic loss, all features
  group: Log
  label: HD reg
  estimator: hetbench.HetBoostClassifierCV
  params: {loss: logistic, projection: none}
  tasks: [binary]

- id: adaboost
  about: The booster with exponential loss, all features, η = 0 and ε = 1
  label: Adaboost
  estimator: hetbench.HetBoostClassifier
  params: {loss: exponential, projection: none, eta: 0, learning_rate: 1}
  tasks: [binary]

- id: logitboost
  about: The booster with logistic loss, all features, η = 0 and ε = 1
  label: Logitboost
  estimator: hetbench.HetBoostClassifier
  params: {loss: logistic, projection: none, eta: 0, learning_rate: 1}
  tasks: [binary]

- id: rase-lda
  about: Random subspace ensemble of linear discriminants
  label: RaSE₁-LDA
  estimator: hetbench.baselines.RaSELDA
  tasks: [binary]

- id: rp-lda
  about: Random-projection ensemble of linear discriminants
  label: RP-ens-LDA
  estimator: hetbench.baselines.RPEnsembleLDA
  tasks: [binary]

- id: rase-knn
  about: Random subspace ensemble of nearest neighbours
  label: RaSE₁-kNN
  estimator: hetbench.baselines.RaSEKNN
  tasks: [binary]

- id: rp-knn
  about: Random-projection ensemble of nearest neighbours
  label: RP-ens-kNN
  estimator: hetbench.baselines.RPEnsembleKNN
  tasks: [binary]

- id: random-forest
  about: 500 trees, √p features a split
  label: Random Forest
  estimator: sklearn.ensemble.RandomForestClassifier
  params: {n_estimators: 500}
  tasks: [binary, multi-class, multi-label, regression]
  for_numbers:
    about: 500 trees, a third of the features a split
    estimator: sklearn.ensemble.RandomForestRegressor
    params: {n_estimators: 500, max_features: 0.333}

- id: pal-s-1
  about: The paper's booster, pick-all-labels loss, random subspaces, ε = 1
  group: ε = 1
  label: s reg
  estimator: hetbench.HetBoostClassifierCV
  params: {loss: pick_all_labels, projection: subspace, learning_rate: 1, cv_rounds: 100}
  tasks: [binary, multi-class, multi-label]

- id: pal-g-1
  about: The paper's booster, pick-all-labels loss, Gaussian projections, ε = 1
  group: ε = 1
  label: g reg
  estimator: hetbench.HetBoostClassifierCV
  params: {loss: pick_all_labels, projection: gaussian, learning_rate: 1, cv_rounds: 100}
  tasks: [binary, multi-class, multi-label]

- id: pal-hd-1
  about: The paper's booster, pick-all-labels loss, all features, ε = 1
  group: ε = 1
  label: HD reg
  estimator: hetbench.HetBoostClassifierCV
  params: {loss: pick_all_labels, projection: none, learning_rate: 1, cv_rounds: 100}
  tasks: [binary, multi-class, multi-label]

- id: pal-s-0.1
  about: The paper's booster, pick-all-labels loss, random subspaces, ε = 0.1
  group: ε = 0.1
  label: s reg
  estimator: hetbench.HetBoostClassifierCV
  params: {loss: pick_all_labels, projection: subspace, learning_rate: 0.1, cv_rounds: 100}
  tasks: [binary, multi-class, multi-label]

- id: pal-g-0.1
  about: The paper's booster, pick-all-labels loss, Gaussian projections, ε = 0.1
  group: ε = 0.1
  label: g reg
  estimator: hetbench.HetBoostClassifierCV
  params: {loss: pick_all_labels, projection: gaussian, learning_rate: 0.1, cv_rounds: 100}
  tasks: [binary, multi-class, multi-label]

- id: pal-hd-0.1
  about: The paper's booster, pick-all-labels loss, all features, ε = 0.1
  group: ε = 0.1
  label: HD reg
  estimator: hetbench.HetBoostClassifierCV
  params: {loss: pick_all_labels, projection: none, learning_rate: 0.1, cv_rounds: 100}
  tasks: [binary, multi-class, multi-label]

- id: guided-s
  about: pal-s-0.1, drawing more often the features that are related to the target
  label: Guided s reg
  estimator: hetbench.HetBoostClassifierCV
  params: {loss: pick_all_labels, projection: subspace, learning_rate: 0.1, cv_rounds: 100, sampling: guided}
  tasks: [binary, multi-class, multi-label, regression]
  for_numbers:
    about: sq-s, drawing more often the features that are related to the target
    estimator: hetbench.HetBoostRegressorCV
    params: {projection: subspace, sampling: guided}

- id: sq-s
  about: The paper's booster, squared loss, random subspaces
  group: Sq
  label: s reg
  estimator: hetbench.HetBoostRegressorCV
  params: {projection: subspace}
  tasks: [regression]

- id: sq-g
  about: The paper's booster, squared loss, Gaussian projections
  group: Sq
  label: g reg
  estimator: hetbench.HetBoostRegressorCV
  params: {projection: gaussian}
  tasks: [regression]

- id: sq-hd
  about: The paper's booster, squared loss, all features
  group: Sq
  label: HD reg
  estimator: hetbench.HetBoostRegressorCV
  params: {projection: none}
  tasks: [regression]

- id: cocoa
  about: Cross-coupling aggregation
  label: COCOA
  estimator: hetbench.baselines.COCOA
  tasks: [multi-label]

- id: ecc
  about: Ensemble of 10 ridge chains
  label: ECC
  estimator: hetbench.baselines.ECC
  tasks: [multi-label]

- id: frakel
  about: Gated chains on random sets of 3 labels
  label: fRAkEL
  estimator: hetbench.baselines.FRAkEL
  tasks: [multi-label]

- id: hetboost-auto
  about: hetbench's own booster, with nothing to tune
  label: HetBoost auto
  estimator: hetbench.AutoHetBoostClassifier
  tasks: [binary, multi-class, multi-label, regression]
  for_numbers:
    estimator: hetbench.AutoHetBoostRegressor

- id: svm
  about: RBF support vector machine, C and γ cross-validated
  label: SVM
  estimator: hetbench.baselines.svm.RadialSVM
  grid: {C: [1, 10, 100, 1000], gamma: [0.01, 0.1, 0.3, 1, 3]}
  tasks: [binary, multi-class, regression]
  for_numbers:
    estimator: hetbench.baselines.svm.RadialSVR
    grid: {C: [0.3, 3, 30, 300], gamma: [0.003, 0.03, 0.1, 0.3, 1]}

- id: extra-trees
  about: 300 extremely randomised trees
  label: Extra Trees
  estimator: sklearn.ensemble.ExtraTreesClassifier
  params: {n_estimators: 300}
  tasks: [binary, multi-class, multi-label, regression]
  for_numbers:
    about: 300 extremely randomised trees, each on a bootstrap sample
    estimator: sklearn.ensemble.ExtraTreesRegressor
    # Every split tries all features, and a 0/1 feature has no threshold to draw, so only the sample varies the trees.
    params: {n_estimators: 300, bootstrap: true}

- id: hist-gradient-boosting
  about: scikit-learn's gradient-boosted trees, as they come
  label: Gradient boosting
  estimator: sklearn.ensemble.HistGradientBoostingClassifier
  params: {early_stopping: false}  # its validation rows would cut through groups
  tasks: [binary, multi-class, regression]
  for_numbers:
    estimator: sklearn.ensemble.HistGradientBoostingRegressor
    params: {early_stopping: false}

- id: logistic-regression
  about: L2-penalised, C cross-validated
  label: Logistic regression
  estimator: hetbench.baselines.logistic.StandardisedLogistic
  grid: {C: [0.001, 0.01, 0.1, 1, 10]}
  tasks: [binary, multi-class, multi-label]

- id: ridge
  about: L2-penalised least squares, α cross-validated
  label: Ridge
  estimator: hetbench.baselines.linear.Ridge
  grid: {alpha: [100000, 10000, 3000, 1000, 300, 100, 30, 10, 3, 1, 0.3, 0.1, 0.01, 0.001, 0.0001, 0.00001]}
  tasks: [regression]

- id: elastic-net
  about: Half lasso and half ridge, the penalty cross-validated
  label: Elastic net
  estimator: hetbench.baselines.linear.ElasticNetClassifier
  grid: {penalty: [0.7, 0.4, 0.2, 0.1, 0.05, 0.02, 0.01, 0.003, 0.001]}
  tasks: [binary, multi-class, regression]
  for_numbers:
    estimator: hetbench.baselines.linear.ElasticNetRegressor
    grid: {penalty: [1, 0.7, 0.4, 0.2, 0.1, 0.05, 0.02, 0.01, 0.003, 0.001, 0.0001, 0.00001]}

- id: pls
  about: Partial least squares, its number of components cross-validated
  label: PLS
  estimator: hetbench.baselines.linear.PLSClassifier
  grid: {n_components: [1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 30]}
  tasks: [binary, multi-class, regression]
  for_numbers:
    estimator: hetbench.baselines.linear.PLSRegressor
    grid: {n_components: [1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 30]}

# `catalogue.built_in` makes the other sizes from this one.
- id: panel-10
  about: A linear or logistic model of 10 selected features; any of panel-1 to panel-100
  label: Panel of 10
  estimator: hetbench.baselines.panel.PanelClassifier
  params: {n_features: 10}
  tasks: [binary, multi-class, regression]
  for_numbers:
    estimator: hetbench.baselines.panel.PanelRegressor
    params: {n_features: 10}
    grid: {alpha: [20, 1, 0.001]}

- id: adaboost-stumps
  about: Classical AdaBoost, 1000 stumps
  label: AdaBoost stumps
  estimator: sklearn.ensemble.AdaBoostClassifier
  params: {n_estimators: 1000}
  tasks: [binary, multi-class]

- id: lightgbm
  about: LightGBM, its number of trees cross-validated (extra `peers`)
  label: LightGBM
  estimator: hetbench.baselines.peers.LightGBM
  tasks: [binary, multi-class, regression]
  for_numbers:
    estimator: hetbench.baselines.peers.LightGBMRegressor

- id: xgboost
  about: XGBoost, its number of trees cross-validated (extra `peers`)
  label: XGBoost
  estimator: hetbench.baselines.peers.XGBoost
  tasks: [binary, multi-class, regression]
  for_numbers:
    estimator: hetbench.baselines.peers.XGBoostRegressor

- id: catboost
  about: CatBoost, as it comes (extra `peers`)
  label: CatBoost
  estimator: hetbench.baselines.peers.CatBoost
  tasks: [binary, multi-class, regression]
  for_numbers:
    estimator: hetbench.baselines.peers.CatBoostRegressor

- id: stack
  about: Stacked kernel methods, linear models, forests and LightGBM (extra `peers`)
  label: Stack
  estimator: hetbench.baselines.stack.StackClassifier
  tasks: [binary, multi-class, regression]
  for_numbers:
    estimator: hetbench.baselines.stack.StackRegressor

- id: dummy
  about: Ignores the features, and so shows what chance scores
  label: Ignores features
  estimator: sklearn.dummy.DummyClassifier
  tasks: [binary, multi-class, multi-label, regression]
  for_numbers:
    estimator: sklearn.dummy.DummyRegressor

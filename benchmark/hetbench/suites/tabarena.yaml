title: The tabarena collection
reps: 1
datasets:
  [tabarena-airfoil, tabarena-anneal, tabarena-bank-marketing, tabarena-bankruptcy, tabarena-churn, tabarena-concrete,
   tabarena-credit-card, tabarena-credit-g, tabarena-diabetes, tabarena-diamonds, tabarena-fish-toxicity,
   tabarena-fitness-club, tabarena-heloc, tabarena-hr-analytics, tabarena-insurance, tabarena-jm1, tabarena-phishing,
   tabarena-protein, tabarena-qsar-biodeg, tabarena-seismic-bumps, tabarena-shipping, tabarena-shoppers,
   tabarena-splice, tabarena-students]
methods:
  - hetboost-auto
  - id: subspace-booster
    about: The paper's booster on random subspaces with ε = 0.1, as pal-s-0.1 or sq-s
    label: Subspace booster
    base: pal-s-0.1
    group: ""
    tasks: [binary, multi-class, regression]
    for_numbers:
      estimator: hetbench.HetBoostRegressorCV
      params: {projection: subspace, learning_rate: 0.1}
  - id: linear
    about: logistic-regression or ridge
    label: Linear model
    base: logistic-regression
    group: ""
    tasks: [binary, multi-class, regression]
    for_numbers:
      estimator: hetbench.baselines.linear.Ridge
      grid: {alpha: [100000, 10000, 3000, 1000, 300, 100, 30, 10, 3, 1, 0.3, 0.1, 0.01, 0.001, 0.0001, 0.00001]}
  - extra-trees
  - lightgbm
  - dummy

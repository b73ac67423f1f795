title: The tabarena collection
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
    estimator: hetbench.HetBoostClassifierCV
    params: {loss: pick_all_labels, projection: subspace, learning_rate: 0.1, cv_rounds: 100}
    tasks: [binary, multi-class, regression]
    for_numbers:
      estimator: hetbench.HetBoostRegressorCV
      params: {projection: subspace, learning_rate: 0.1}
  - logistic-regression
  - ridge
  - extra-trees
  - lightgbm
  - dummy

title: The numeric collection
datasets:
  [riboflavin, gasoline, eye, wheat, permeability, meats, chemical-yield, concrete, biomass, sacramento, triazines,
   auto-mpg, servo, sensory]
methods:
  - sq-s
  - sq-g
  - sq-hd
  - id: sq-s-no-penalty
    about: sq-s with η = 0
    group: Sq
    label: s, η = 0
    estimator: hetbench.HetBoostRegressor
    params: {projection: subspace, eta: 0}
  - guided-s
  - hetboost-auto
  - ridge
  - elastic-net
  - pls
  - svm
  - extra-trees
  - lightgbm
  - stack
  - dummy

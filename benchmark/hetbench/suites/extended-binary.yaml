title: The paper's best rows beside today's baselines
note: >-
  Mice by animal and Musk by molecule hold out whole groups, with at most 20 rows of a molecule. Mice and Musk have
  the same animals and molecules on both sides.
datasets: [mice, musk, mice-by-animal, musk-by-molecule]
methods:
  [log-s, log-g, hetboost-auto, svm, extra-trees, hist-gradient-boosting, logistic-regression, adaboost-stumps, dummy]

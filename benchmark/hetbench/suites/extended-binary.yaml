title: The paper's best rows beside today's baselines
note: The last column holds out whole animals. The other Mice columns have the same animals on both sides.
datasets: [mice, musk, mice-by-animal]
methods:
  [log-s, log-g, hetboost-auto, svm, extra-trees, hist-gradient-boosting, logistic-regression, adaboost-stumps, dummy]

title: Table 3
datasets: [mice, musk]
methods:
  [exp-s, exp-g, exp-hd, log-s, log-g, log-hd, adaboost, logitboost, rase-lda, rp-lda, rase-knn, rp-knn, random-forest]

name: example
title: My method against the paper's
reps: 5
datasets:
  - {name: breast-cancer, train_sizes: [200]}
  - wine
  - {name: digit-traits, train_sizes: [200]}
  # - {file: proteins.csv, target: genotype, group: mouse}
methods:
  - pal-s-0.1
  - id: shrunken-centroids
    estimator: centroids.ShrunkenCentroids  # centroids.py, beside this file
    grid: {threshold: [0, 0.2, 0.4]}
  - id: knn
    estimator: sklearn.neighbors.KNeighborsClassifier
    params: {n_neighbors: 7}

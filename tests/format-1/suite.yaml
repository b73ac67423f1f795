# This folder is format 1 as users have stored it. Never regenerate it: later versions must still read it.
name: format-1
title: Every key
note: A note.
seed: 3
reps: 2
first_rep: 4
metric: auc
datasets:
  - {name: wine, train_fraction: 0.5}
  - {name: digit-traits, train_sizes: [60]}
methods:
  - ecc
  - {id: "=short", base: pal-s-1, group: G, label: L, about: A variant, params: {n_estimators: 5}, subsample: 0.9}
  - {id: knn, estimator: sklearn.neighbors.KNeighborsClassifier, grid: {n_neighbors: [1, 3]}, tasks: [multi-class]}
  - dummy

# This folder is format 3 as users have stored it. Never regenerate it: later versions must still read it.
name: format-3
datasets:
  - {name: sites, file: patients.csv, target: status, drop: day, hold_out: site, covariates: age}
  - {name: steps, file: patients.csv, target: status, drop: site, time: day}
  - {name: folds, file: patients.csv, target: status, drop: day, batch: site, folds: 2}
methods:
  - {id: bayes, estimator: sklearn.naive_bayes.GaussianNB}
  - {id: age, estimator: sklearn.naive_bayes.GaussianNB, covariates_only: true}

# This folder is format 4 as users have stored it. Never regenerate it: later versions must still read it.
name: format-4
reps: 2
panel: [1]
datasets:
  - {name: guarded, file: patients.csv, target: status, folds: 3}
  - {name: validated, file: patients.csv, test: later.csv, target: status, prepare: log}
  - {name: pooled, file: patients.csv, target: status, folds: 8, drop: patient, no_safeguards: true, paper_protocol: true}
methods:
  - {id: bayes, estimator: sklearn.naive_bayes.GaussianNB, prepare: log}

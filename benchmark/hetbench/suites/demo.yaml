title: Demo, not the paper's data
note: These are small data sets that scikit-learn ships. For the paper's tables, try `hetbench run --table 3`.
reps: 3
datasets:
  - {name: breast-cancer, train_sizes: [100, 300]}
  - {name: digit-traits, train_sizes: [200]}
methods:
  - log-s
  - log-g
  - log-hd
  - logitboost
  - {id: pal-s-0.1, tasks: [multi-label]}
  - {id: pal-g-0.1, tasks: [multi-label]}
  - {id: pal-hd-0.1, tasks: [multi-label]}
  - ecc

title: R's glmnet against hetbench's linear models
reps: 5
datasets:
  - {name: breast-cancer, train_sizes: [200]}
  - wine
  # - {file: proteins.csv, target: genotype, group: mouse}
methods:
  - id: glmnet
    command: [Rscript, glmnet.R, "{train}", "{test}", "{out}", "{seed}", "{groups}"]  # glmnet.R is beside this file
    tasks: [binary, multi-class, regression]
  - logistic-regression

title: The penalty and the shrinkage, one at a time
note: Every row uses all features. With η cross-validated and ε = 0.1 it is HD reg; with neither, Adaboost or Logitboost.
datasets:
  - {name: mice, train_sizes: [200]}
  - {name: musk, train_sizes: [200]}
methods:
  - {id: exp-hd, label: "η by CV, ε = 0.1"}
  - {id: exp-hd-unshrunk, base: exp-hd, label: "η by CV, ε = 1", params: {learning_rate: 1}}
  - {id: adaboost-shrunk, base: adaboost, group: Exp, label: "η = 0, ε = 0.1", params: {learning_rate: 0.1}}
  - {id: adaboost, group: Exp, label: "η = 0, ε = 1"}
  - {id: log-hd, label: "η by CV, ε = 0.1"}
  - {id: log-hd-unshrunk, base: log-hd, label: "η by CV, ε = 1", params: {learning_rate: 1}}
  - {id: logitboost-shrunk, base: logitboost, group: Log, label: "η = 0, ε = 0.1", params: {learning_rate: 0.1}}
  - {id: logitboost, group: Log, label: "η = 0, ε = 1"}

title: Data that played no part in developing hetboost-auto
datasets: [breast-cancer, wine, digits]
methods: [pal-s-0.1, hetboost-auto, svm, extra-trees, logistic-regression]

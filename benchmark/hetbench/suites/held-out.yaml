title: Data that was not used to design hetboost-auto
datasets: [breast-cancer, wine, digits]
methods: [pal-s-0.1, hetboost-auto, svm, extra-trees, logistic-regression]

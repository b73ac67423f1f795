title: The paper's best rows beside today's baselines
datasets: [birds, emotions, flags, scene, yeast]
methods: [pal-s-0.1, cocoa, hetboost-auto, extra-trees, logistic-regression, dummy]

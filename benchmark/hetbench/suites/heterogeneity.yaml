title: Learners of mixed sizes against learners of one size
note: Each row changes one thing in the first of its group, the paper's subspace booster with the pick-all-labels loss.
datasets: [mice, musk, birds, emotions, flags, scene, yeast, wide, small]
methods:
  - {id: pal-s-0.1, label: mixed k}
  - {id: mean-k-0.1, base: pal-s-0.1, label: mean k, params: {sizes: mean}}
  - {id: largest-k-0.1, base: pal-s-0.1, label: largest k, params: {sizes: largest}}
  - id: chosen-k-0.1
    about: pal-s-0.1 with one k, cross-validated together with η
    group: ε = 0.1
    label: chosen k
    estimator: hetbench.boosting.one_size.OneSizeClassifierCV
    params: {loss: pick_all_labels, projection: subspace, learning_rate: 0.1, cv_rounds: 100}
  - {id: flat-penalty-0.1, base: pal-s-0.1, label: flat penalty, params: {size_exponent: 0}}
  - {id: pal-s-1, label: mixed k}
  - {id: mean-k-1, base: pal-s-1, label: mean k, params: {sizes: mean}}
  - {id: largest-k-1, base: pal-s-1, label: largest k, params: {sizes: largest}}
  - id: chosen-k-1
    about: pal-s-1 with one k, cross-validated together with η
    group: ε = 1
    label: chosen k
    estimator: hetbench.boosting.one_size.OneSizeClassifierCV
    params: {loss: pick_all_labels, projection: subspace, learning_rate: 1, cv_rounds: 100}
  - {id: flat-penalty-1, base: pal-s-1, label: flat penalty, params: {size_exponent: 0}}

"""Times the boosters beside the plain NumPy version, LightGBM and the other methods."""

from functools import partial

import numpy as np
from lightgbm import LGBMClassifier

from hetbench import HetBoostClassifier, HetBoostClassifierCV, HetBoostRegressor
from hetbench.baselines.lanes import WIDTH
from hetbench.baselines.neighbours import SCRATCH_ROWS, smallest_distances
from hetbench.boosting.compiled.products import add_combinations, inner_products
from hetbench.boosting.recipe import PROJECTIONS
from hetbench.core.tasks import task_of
from hetbench.experiment.model.pipeline import TunedClassifier
from hetbench.experiment.plan import catalogue
from hetbench.experiment.plan.method import Method
from hetbench.fitting.folds import shuffled_folds
from hetbench.fitting.losses import Logistic, Softmax
from hetbench.kernels.layout import padded, zero_rows
from hetbench.views.formats import Table
from speed import reference
from speed.timing import in_turn, rounded, seconds, shown, training_rows

MICE, MUSK, EMOTIONS, SCENE = ("mice", 200), ("musk", 1000), ("emotions", 474), ("scene", 1925)

# A case gives its name, its data, the projection, and whether η is cross-validated.
_CASES = (
    ("One logistic subspace fit, Mice 200", MICE, "subspace", False),
    ("One logistic subspace fit, Musk 1000", MUSK, "subspace", False),
    ("Cross-validated fit, Gaussian, Musk 1000", MUSK, "gaussian", True),
    ("Cross-validated fit, HD, Musk 1000", MUSK, "none", True),
    ("One pick-all-labels subspace fit, Scene", SCENE, "subspace", False),
    ("One pick-all-labels HD fit, Scene", SCENE, "none", False),
)


def _name(data: tuple[str, int]) -> str:
    return f"{data[0].title()} {data[1]}"


def ratios() -> Table:
    rows = []
    for work, data, projection, is_cv in _CASES:
        X, y = training_rows(*data)
        Y, loss = (1.0 * y[:, None], Logistic()) if y.ndim == 1 else (1.0 * y, Softmax())
        plain = seconds(partial(reference.fit, X, Y, projection, loss), 1)
        if is_cv:  # The folds cost the same, so only one is timed.
            folds = shuffled_folds(5, y, None, 0)
            one_fold = partial(reference.cross_validation_errors, X, Y, projection, loss, *folds[0])
            plain += len(folds) * seconds(one_fold, 0)
        model = (HetBoostClassifierCV if is_cv else HetBoostClassifier)(projection=projection, random_state=0)
        compiled = seconds(partial(model.fit, X, y), 1)
        rows.append([work, shown(plain), shown(compiled), f"{plain / compiled:.1f}×"])
    return Table("1000 rounds, one core each", ["Work", "NumPy + SciPy", "hetbench", "Ratio"], [rows])


def losses() -> Table:
    X, y = training_rows(*MUSK)
    rows = []
    for projection in PROJECTIONS:
        # η is large so that neither fits its rows exactly, after which its rounds would stop at once.
        models = (cls(projection, eta=0.1, random_state=0) for cls in (HetBoostClassifier, HetBoostRegressor))
        classify, regress = (partial(seconds, partial(model.fit, X, y), 0) for model in models)
        classes, numbers, ratio = in_turn(classify, regress)
        rows.append([projection, rounded(classes), rounded(numbers), f"{ratio:.2f}"])
    title = "1000 rounds on Musk 1000 at η = 0.1, with its classes taken as numbers for the squared loss"
    return Table(title, ["Projection", "Logistic loss, s", "Squared loss, s", "Ratio"], [rows])


def lightgbm() -> Table:
    rows = []
    for data in MICE, MUSK:
        models = LGBMClassifier(n_estimators=1000, n_jobs=1, verbose=-1), HetBoostClassifier(random_state=0)
        times = (seconds(partial(model.fit, *training_rows(*data)), 1) for model in models)
        rows.append([_name(data), *map(rounded, times)])
    return Table("", ["Data", "LightGBM with 1000 trees, s", "Subspace booster with 1000 rounds, s"], [rows])


def methods() -> Table:
    rows, data = [], {"binary": training_rows(*MICE), "multi-label": training_rows(*EMOTIONS)}
    for method in catalogue.methods().values():
        if method.id in ("log-s", "pal-s-0.1") or not method.estimator.startswith("hetbench.HetBoost"):
            times = []
            for task, (X, y) in data.items():
                fit = partial(TunedClassifier(Method(method), task_of(y)).fit, X, y)
                times.append(rounded(seconds(fit, 0.3)) if task in method.tasks else "")
            if any(times):
                rows.append([method.id, *times])
    header = ["Method", f"{_name(MICE)}, s", f"{_name(EMOTIONS)}, s"]
    return Table("One fit of each method, with its tuning", header, [rows])


def kernels() -> Table:
    X, labels = training_rows(*SCENE)
    (n, d), Q = X.shape, labels.shape[1]
    rng = np.random.default_rng(0)
    data, Z, W = padded(X.T), zero_rows(Q, n), rng.standard_normal((Q, d), np.float32)
    outputs, features, G = np.arange(Q, dtype=np.int32), np.arange(d, dtype=np.int32), np.empty_like(W)
    square = rng.standard_normal((2000, 2000), np.float32)
    musk, used = padded(training_rows(*MUSK)[0].T), np.arange(16, dtype=np.uint32)
    nearest = np.empty((SCRATCH_ROWS, WIDTH), np.float32)

    def products() -> None:
        add_combinations(W, outputs, data, features, Z)
        inner_products(Z, outputs, data, features, G)

    def neighbours() -> None:
        for first in range(0, musk.shape[1], WIDTH):
            smallest_distances(musk, musk, first, used, nearest)

    # A pair of rows costs a subtraction and a multiply-add for each feature, and 8 comparisons in the sorting network.
    cases = (
        ("The HD booster's two products, Scene", products, 2 * n * d * Q),
        ("The same two through BLAS", lambda: W @ data @ data.T, 2 * n * d * Q),
        ("RaSE₁-kNN's neighbours in 16 features, Musk", neighbours, musk.shape[1] ** 2 * (2 * len(used) + 8)),
        ("2000 × 2000 float32 product through BLAS, the limit", lambda: square @ square, len(square) ** 3),
    )
    # A fit calls these kernels only from other kernels, so calls from Python have yet to be compiled.
    products()
    neighbours()
    rows = [[name, f"{operations / seconds(work, 1) / 1e9:.0f}"] for name, work, operations in cases]
    return Table("", ["Kernel", "Billions of operations a second (a multiply-add is one)"], [rows])

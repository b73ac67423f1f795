"""`make measure-costs` times fits on synthetic data, and rewrites the coefficients in `costs.yaml`.

If the names of formulas are given, only those are measured. The estimates are then checked on real data, which was not
used to fit them.
"""

import sys
import time
import warnings
from dataclasses import replace

import numpy as np
import yaml
from scipy.optimize import nnls
from threadpoolctl import threadpool_limits

from hetbench.core.arrays import Array
from hetbench.core.metrics import CLASSIFICATION, REGRESSION, TaskName
from hetbench.core.tasks import Regression, task_of
from hetbench.data import builtin
from hetbench.experiment.model.pipeline import TunedClassifier
from hetbench.experiment.model.regressors import TunedRegressor
from hetbench.experiment.plan import catalogue, costs
from hetbench.experiment.plan.costs import Size
from hetbench.experiment.plan.method import Method
from hetbench.views.formats import Table, render

SHAPES = ((100, 20), (400, 100), (2000, 20), (80, 2000), (1500, 300), (80, 20_000), (600, 2000), (10_000, 20))
REAL = (
    ("mice", 800),
    ("musk", 200),
    ("digits", 700),
    ("emotions", 474),
    ("birds", 516),
    ("concrete", 824),
    ("riboflavin", 56),
)
LONGEST_FIT = 8  # A size is skipped if the current formula estimates more seconds than this.

# Time is proportional to these settings, so a short fit is enough to estimate a full one.
_SHORT = {"n_estimators": 20, "n_blocks": 25}
# With two classes, "auto" fits one output.
_SHORT_BOOSTER = {"n_estimators": 200, "cv_rounds": 200, "loss": "auto"}


def synthetic(size: Size, task: TaskName) -> tuple[Array, Array]:
    """Return data with correlated features, and a noisy target that depends on them non-linearly."""
    rng = np.random.default_rng(0)
    hidden = rng.normal(size=(size.rows, 8))
    X = hidden @ rng.normal(size=(8, size.features)) / 3 + rng.normal(size=(size.rows, size.features))
    scores = np.tanh(hidden @ rng.normal(size=(8, 8))) @ rng.normal(size=(8, max(size.outputs, 2)))
    scores += rng.normal(size=scores.shape) / 2
    if task == "regression":
        return X, scores[:, 0]
    return X, (scores > 1).astype(int) if task == "multi-label" else scores.argmax(axis=1)


def shortened(method: Method) -> Method:
    """Return the method with fewer rounds or blocks, if its time is proportional to them."""
    name, repeats = costs.formula_and_repeats(method)
    if repeats == 1:
        return method
    is_booster = name.startswith("booster")
    known = method.example().get_params()
    changes = {key: value for key, value in (_SHORT_BOOSTER if is_booster else _SHORT).items() if key in known}
    return replace(method, spec=method.spec.model_copy(update={"params": method.spec.params | changes}))


def seconds_per_repeat(method: Method, X: Array, y: Array) -> float:
    """Fit the method, and return the processor time for each of the repeats that its formula counts."""
    started = time.process_time()
    if method.spec.tasks == REGRESSION:
        TunedRegressor(method, Regression(("y",))).fit(X, y)
    else:
        TunedClassifier(method, task_of(y)).fit(X, y)
    return (time.process_time() - started) / costs.formula_and_repeats(method)[1]


def fitted_formula(terms: list[str], method: Method) -> dict[str, float]:
    """Time the method on synthetic data, and fit its formula's coefficients by least squares on relative errors."""
    tasks, sizes, times = method.spec.tasks, [], []
    for number, (rows, features) in enumerate(SHAPES):
        for task in tasks[:1] if number % 2 else dict.fromkeys([tasks[0], tasks[-1]]):
            size = Size(rows, features, 1 if task in ("binary", "regression") else 5)
            if (costs.trial_seconds(method, size) or 0) < LONGEST_FIT:
                sizes.append(size)
                times.append(seconds_per_repeat(method, *synthetic(size, task)))
    design = np.array([[size.term(term) for term in terms] for size in sizes]) / np.array(times)[:, None]
    coefficients = nnls(design / design.max(axis=0), np.ones(len(design)))[0] / design.max(axis=0)
    print(method.spec.id, "estimated / measured:", (design @ coefficients).round(2), file=sys.stderr)
    return {term: float(f"{value:.2g}") for term, value in zip(terms, coefficients, strict=True)}


def on_real_data(method: Method) -> list[str]:
    """Return the method's row of the table: its estimated time divided by its measured time, on each real data set."""
    name, ratios = costs.formula_and_repeats(method)[0], []
    for data, n_train in REAL:
        dataset = builtin.load(data)
        size, train = Size.of(dataset, n_train), dataset.split(n_train, 1).train
        estimate = sum(seconds * size.term(term) for term, seconds in costs.formulas()[name].items())
        applies = dataset.task.name in method.spec.tasks
        ratios.append(
            f"{estimate / seconds_per_repeat(method, dataset.X[train], dataset.y[train]):.1f}" if applies else ""
        )
    return [method.spec.id, *ratios]


def main(names: list[str]) -> None:
    # Each formula is measured with the built-in method that supports the most tasks, or the last of several.
    forms = [spec.for_tasks(tasks) for spec in catalogue.methods().values() for tasks in (REGRESSION, CLASSIFICATION)]
    by_tasks = sorted(forms, key=lambda spec: len(spec.tasks))
    methods = {costs.formula_and_repeats(Method(spec))[0]: shortened(Method(spec)) for spec in by_tasks}
    formulas, rows = costs.formulas(), []
    for name in names or list(formulas):
        methods[name].warm_up(methods[name].spec.tasks[-1])
        formulas[name] = fitted_formula(list(formulas[name]), methods[name])
        rows.append(on_real_data(methods[name]))
    comments = costs.FORMULAS.read_text(encoding="utf-8").partition("\n\n")[0]
    numbers = yaml.safe_dump(formulas, sort_keys=False, default_flow_style=None, width=120)
    costs.FORMULAS.write_text(f"{comments}\n\n{numbers}", encoding="utf-8")
    header = ["Method", *(f"{data} {n_train}" for data, n_train in REAL)]
    print(render("markdown", [Table("Estimated over measured time", header, [rows])], []))


if __name__ == "__main__":
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        main(sys.argv[1:])

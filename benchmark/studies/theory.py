"""`make measure-theory` computes the paper's bounds and margins on its data, with `hetbench theory`'s defaults."""

from statistics import fmean
from typing import Any

import numpy as np
from sklearn.ensemble import AdaBoostClassifier
from threadpoolctl import threadpool_limits

from hetbench import HetBoostClassifier
from hetbench.data import builtin
from hetbench.theory.bound_study import BoundStudy, Sample, study_binary, study_multilabel
from hetbench.theory.margins import MarginStudy, study_margins
from hetbench.theory.norms import study_norms
from hetbench.views.formats import Table
from studies.evidence import store

SEED, DELTA, RHO, ETA, ROUNDS = 0, 0.05, 0.05, 1e-5, 1000
BINARY = (("mice", 200), ("mice", 800), ("musk", 200), ("musk", 1000))
MULTI_LABEL = ("birds", "emotions", "flags", "scene", "yeast")
PROJECTIONS = {"subspace": "subspace", "Gaussian": "gaussian", "HD": "none"}
MARGIN_SPLITS = range(1, 11)


def booster(label: str) -> HetBoostClassifier:
    return HetBoostClassifier(PROJECTIONS[label], eta=ETA, n_estimators=ROUNDS, random_state=SEED)


def norms() -> Table:
    study, rows = study_norms([5, 150, 400], 500, 100, DELTA, 100, SEED), []
    for ball in study.subspaces:
        values = ball.width, ball.bound, study.uniform_bound, ball.distortions.mean(), study.quantile(ball)
        rows.append([str(ball.dimension), *(f"{value:.2f}" for value in values)])
    header = ["Dimension", "Gaussian width", "Theorem 2", "Uniform bound", "Measured mean", "95% quantile"]
    return Table("", header, [rows])


def bound_study(label: str, name: str, n_train: int) -> BoundStudy:
    data = builtin.load(name)
    rows = data.split(n_train, 1)
    model = booster(label).fit(data.X[rows.train], data.y[rows.train])
    train, test = (Sample(data.X[part], data.targets[part]) for part in (rows.train, rows.test))
    if name in MULTI_LABEL:
        return study_multilabel(model, train, test, DELTA)
    return study_binary(model, train, test, RHO, DELTA)


def binary_bounds() -> Table:
    rows = []
    for name, n in BINARY:
        for label in "subspace", "HD":
            study = bound_study(label, name, n)
            complexities = study.combination.elementwise_complexity(n), study.combination.worst_case_complexity(n)
            bounds = study.bounds_at(n)
            row = [f"{name.title()} {n}", label, *(f"{value:.2f}" for value in complexities)]
            row += [f"{bounds[key]:.1f}" for key in ("theorem_3", "corollary_1", "single_class")]
            row += [f"{study.observed[key]:.3f}" for key in ("loss_gap", "error_gap")]
            rows.append([*row, f"{study.rows_needed('theorem_3') / 1e6:.2f}"])
    header = ["Data", "Booster", "Element-wise complexity", "Worst case", "Theorem 3", "Corollary 1", "Single class"]
    header += ["Gap in ramp loss", "Gap in error", "Rows needed, millions"]
    return Table("", header, [rows], label_columns=2)


def multi_label_bounds() -> Table:
    rows = []
    for name in MULTI_LABEL:
        n = builtin.load(name).train_size()
        studies = [bound_study(label, name, n) for label in ("subspace", "HD")]
        gammas = (f"{study.bounds_at(n)['gamma']:.0f}" for study in studies)
        rows.append([name.title(), *gammas, f"{studies[0].constants['B']:.1f}"])
    return Table("Theorem 5", ["Data", "Γ, subspace", "Γ, HD", "B"], [rows])


def margin_study(model: Any, rep: int) -> MarginStudy:
    data = builtin.load("musk")
    rows = data.split(200, rep)
    train, test = ((data.X[part], data.y[part]) for part in (rows.train, rows.test))
    return study_margins(model.fit(*train), train, test)


def _change(pairs: list[tuple[float, float]], decimals: int) -> list[str]:
    """Return the means before and after, and the number of splits on which the value fell."""
    before, after = np.array(pairs).T
    return [f"{before.mean():.{decimals}f}", f"{after.mean():.{decimals}f}", str((after < before).sum())]


def margins() -> Table:
    models = {"AdaBoost": AdaBoostClassifier(n_estimators=ROUNDS, random_state=SEED)}
    models |= {label: booster(label) for label in PROJECTIONS}
    rows = []
    for label, model in models.items():
        first_rounds, errors, least, median = [], [], [], []
        for rep in MARGIN_SPLITS:
            study = margin_study(model, rep)
            if study.first_perfect is None:
                continue
            before, after = study.margins[study.first_perfect], study.margins[study.last]
            first_rounds.append(study.first_perfect)
            errors.append((100 * study.test_errors[study.first_perfect - 1], 100 * study.test_errors[-1]))
            least.append((before.min(), after.min()))
            median.append((float(np.median(before)), float(np.median(after))))
        changes = *_change(errors, 2), *_change(least, 3), *_change(median, 3)
        rows.append([label, str(len(first_rounds)), f"{fmean(first_rounds):.0f}", *changes])
    header = ["Method", "Splits", "First round without training error"]
    for name in "Test error (%)", "Smallest margin", "Median margin":
        header += [f"{name} at that round", f"{name} at the end", f"{name}: splits on which it fell"]
    return Table("", header, [rows])


if __name__ == "__main__":
    with threadpool_limits(1):
        for part in norms, binary_bounds, multi_label_bounds, margins:
            store(f"theory-{part.__name__.replace('_', '-')}", part())

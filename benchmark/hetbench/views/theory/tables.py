"""The tables of `hetbench theory`, each with the same facts as records."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from hetbench.theory.bound_study import SIGN_DRAWS, BoundStudy, WidthBracket
from hetbench.theory.margins import MarginStudy
from hetbench.theory.norms import PAIRS, WIDTH_DRAWS, NormStudy
from hetbench.theory.widths import WidthEstimate
from hetbench.views.formats import Record, Table

Report = tuple[list[Table], list[Record]]

_COMPLEXITY = {
    "m": "Base classes, m",
    "scale": "Scale, Σ ε(|a| + |b|)",
    "mean_k": "Weighted mean k",
    "largest_k": "Largest k",
    "elementwise_complexity": "Element-wise complexity",
    "worst_case_complexity": "Worst-case complexity",
}
# A gap is a generalisation gap: the test value minus the training value. Each is listed above its own bounds.
_BINARY_SECTIONS = (
    {"train_error": "Training error", "test_error": "Test error", "error_gap": "Observed gap in error"},
    {
        "train_loss": "Training ramp loss",
        "test_loss": "Test ramp loss",
        "loss_gap": "Observed gap in ramp loss",
        "theorem_3": "Theorem 3",
        "theorem_3_empirical": "Theorem 3, second form",
        "theorem_3_worst_case": "Theorem 3, worst-case complexity",
        "single_class": "Single class on all features",
    },
    {
        "train_margin_loss": "Share of training margins ≤ ρ",
        "margin_gap": "Test error less that share",
        "corollary_1": "Corollary 1",
    },
)
_MULTILABEL_SECTIONS = (
    {"gamma": "Γ", "gamma_worst_case": "Γ, worst-case complexity"},
    {
        "train_loss": "Training loss, L",
        "test_loss": "Test loss",
        "loss_gap": "Observed gap in loss",
        "theorem_5": "Theorem 5, √(LΓ) + Γ",
    },
)
_NAMES = {key: name for section in (*_BINARY_SECTIONS, *_MULTILABEL_SECTIONS) for key, name in section.items()}
_WIDTH_NOTE = (
    "Complexities use an upper bound on the Rademacher width of a learner in k dimensions: min(1, √(2 ln N / n)), by "
    "Massart's lemma, where N is Cover's count of the ways that half-spaces can label n points."
)


def _with_error(estimate: WidthEstimate) -> str:
    return f"{estimate.mean:.3f} ± {estimate.standard_error:.3f}"


def _number(value: float) -> str:
    return f"{value:,.0f}" if isinstance(value, int) or value >= 1000 else f"{value:.{2 if value >= 10 else 3}f}"


def norm_tables(study: NormStudy) -> Report:
    """Return the tables and records of `hetbench theory norms`."""
    balls, finite_sets, records = [], [], list[Record]()
    for subspace in study.subspaces:
        mean, quantile, finite = float(subspace.distortions.mean()), study.quantile(subspace), subspace.finite_set
        values = (f"{value:.2f}" for value in (subspace.bound, study.uniform_bound, mean, quantile))
        balls.append([str(subspace.dimension), f"{subspace.width:.3f}", *values])
        estimates = map(_with_error, (finite.gaussian_width, finite.rademacher_width))
        elementwise = f"{finite.width_of_member:.3f}", f"{finite.width_of_half_member:.3f}"
        finite_sets.append([str(subspace.dimension), *estimates, *elementwise])
        facts = {
            "gaussian_width": subspace.width,
            "elementwise_bound": subspace.bound,
            "uniform_bound": study.uniform_bound,
            "mean_distortion": mean,
            "quantile_distortion": quantile,
            "finite_gaussian_width": finite.gaussian_width.mean,
            "finite_gaussian_width_se": finite.gaussian_width.standard_error,
            "finite_rademacher_width": finite.rademacher_width.mean,
            "finite_rademacher_width_se": finite.rademacher_width.standard_error,
            "finite_width_of_member": finite.width_of_member,
            "finite_width_of_half_member": finite.width_of_half_member,
        }
        setting = {"dimension": subspace.dimension, "ambient": study.ambient, "k": study.k, "delta": study.delta}
        records += [{**setting, "quantity": quantity, "value": value} for quantity, value in facts.items()]
    level = f"{100 * (1 - study.delta):g}% quantile"
    ball_table = Table(
        f"Norm preservation: unit balls of subspaces of R^{study.ambient}, projected to k = {study.k}",
        ["Dimension", "Gaussian width", "Theorem 2", "Uniform bound", "Measured mean", level],
        [balls],
        [
            "The bounds hold up to an unknown universal constant C, and are in units of it. "
            f"Constants: δ = {study.delta:g}, m = {len(balls)} sets, radius b = 1, sub-Gaussian norm 1.",
            "Measured: the worst distortion |‖Rs‖ − √k‖s‖| over the ball, exact from singular values, for each of "
            f"{len(study.subspaces[0].distortions):,} matrices R with N(0, 1) entries.",
        ],
    )
    finite_table = Table(
        f"Finite sets: {PAIRS} random unit vectors of each subspace, and their negatives",
        ["Dimension", "Gaussian width", "Rademacher width", "Element-wise, s", "Element-wise, s/2"],
        [finite_sets],
        [
            f"Widths are means of {WIDTH_DRAWS:,} Monte Carlo draws ± their standard error. Element-wise: Definition "
            "2's Gaussian width, by linear programming, of a member s of the set and of s/2, which can take half its "
            "weight from the narrowest set."
        ],
    )
    return [ball_table, finite_table], records


def bound_tables(dataset: str, studies: Mapping[str, BoundStudy], brackets: Sequence[WidthBracket]) -> Report:
    """Return the tables and records of `hetbench theory bounds`."""
    first = next(iter(studies.values()))
    shown = ("theorem_3", "corollary_1", "single_class") if first.is_binary else ("theorem_5",)
    larger = [10**power for power in range(2, 10) if 10**power > first.n]
    tables = [_gap_table(dataset, studies), _growth_table(studies, shown, larger), _bracket_table(brackets)]

    def records(facts: Mapping[str, float], method: str | None, n: int = first.n, k: int | None = None) -> list[Record]:
        setting = {"method": method, "dataset": dataset, "n_train": first.n, "n": n, "k": k}
        return [
            {**setting, "quantity": key, "value": value, "vacuous": _is_vacuous(first, key, value)}
            for key, value in facts.items()
        ]

    found = records(first.constants, None)
    for method, study in studies.items():
        found += records(_facts(study) | {f"{key}_rows_needed": study.rows_needed(key) for key in shown}, method)
        found += [record for n in larger for record in records(study.bounds_at(n), method, n)]
    for k, lower, upper in brackets:
        widths = {"width_bound": upper, "width_estimate": lower.mean, "width_estimate_se": lower.standard_error}
        found += records(widths, None, k=k)
    return tables, found


def _facts(study: BoundStudy) -> dict[str, float]:
    combination = study.combination
    return {
        "m": combination.m,
        "scale": combination.scale,
        "mean_k": float(combination.weights @ combination.sizes),
        "largest_k": int(combination.sizes.max()),
        "elementwise_complexity": combination.elementwise_complexity(study.n),
        "worst_case_complexity": combination.worst_case_complexity(study.n),
        **study.observed,
        **study.bounds_at(study.n),
    }


def _is_vacuous(study: BoundStudy, key: str, value: float) -> bool | None:
    """Return whether a bound exceeds the largest possible gap, or None if the quantity is not such a bound."""
    is_bound = key in study.bounds_at(study.n) and not key.startswith("gamma")
    return value >= study.constants["B"] if is_bound else None


def _cell(study: BoundStudy, key: str, value: float) -> str:
    return ("vacuous: " if _is_vacuous(study, key, value) else "") + _number(value)


def _gap_table(dataset: str, studies: Mapping[str, BoundStudy]) -> Table:
    """Return each booster's complexity, observed generalisation gaps and bounds."""
    first, columns = next(iter(studies.values())), [_facts(study) for study in studies.values()]
    sections = [
        [[name, *(_cell(first, key, facts[key]) for facts in columns)] for key, name in section.items()]
        for section in (_COMPLEXITY, *(_BINARY_SECTIONS if first.is_binary else _MULTILABEL_SECTIONS))
    ]
    constants = {"n": first.n, "d": first.combination.n_features, "T": len(first.combination.sizes), **first.constants}
    meaning = (
        "Losses are of the ensemble divided by its scale. A bound of 1 or more is vacuous, as no gap can exceed 1. "
        "The single class is the hull of all learners on all d features, under the classical Rademacher bound."
        if first.is_binary
        else "Losses are pick-all-labels, of the ensemble divided by its scale, and cannot exceed B. Theorem 5 holds "
        "up to an unknown constant K and is in units of it: vacuous means B or more at K = 1. Scores so "
        "divided are near zero, so the observed gap mostly reflects how many labels the rows on each side have."
    )
    notes = [f"Constants: {', '.join(f'{name} = {value:g}' for name, value in constants.items())}.", meaning]
    return Table(f"Bounds and observed gaps on {dataset}", ["", *studies], sections, [*notes, _WIDTH_NOTE])


def _growth_table(studies: Mapping[str, BoundStudy], shown: Iterable[str], sizes: Sequence[int]) -> Table:
    """Return the bounds at larger numbers of rows, and the number from which each stops being vacuous."""
    sections = []
    for key in shown:
        rows = [[f"{n:,}", *(_cell(each, key, each.bounds_at(n)[key]) for each in studies.values())] for n in sizes]
        rows.append(["not vacuous from", *(f"n = {study.rows_needed(key):.1e}" for study in studies.values())])
        sections.append([[_NAMES[key] if row is rows[0] else "", *row] for row in rows])
    note = "Only n changes in the formulas. Nothing is refitted: a booster trained on more rows would differ."
    return Table("How the bounds fall with n", ["Bound", "n", *studies], sections, [note])


def _bracket_table(brackets: Sequence[WidthBracket]) -> Table:
    """Return a lower estimate and an upper bound for the width of each base class."""
    rows = [[str(k), _with_error(lower), f"{upper:.3f}"] for k, lower, upper in brackets]
    note = (
        f"The estimate fits a learner to each of {SIGN_DRAWS} draws of random signs, on k random features of the "
        "training rows (mean ± standard error). It may miss the best learner, so no bound above uses it."
    )
    return Table("The width of one base class", ["k", "Monte Carlo lower estimate", "Upper bound"], [rows], [note])


def margin_tables(dataset: str, n_train: int, n_test: int, studies: Mapping[str, MarginStudy]) -> Report:
    """Return the table and records of `hetbench theory margins`."""
    sections, records = [], list[Record]()
    for method, study in studies.items():
        rows: list[list[str]] = []
        for t in sorted({*study.margins, *(t for t in (1, 10, 100, 1000) if t < study.last)}):
            errors = (f"{100 * errors[t - 1]:.2f}" for errors in (study.train_errors, study.test_errors))
            margins = [f"{value:.3f}" for value in _margin_summary(study, t).values()] or ["", ""]
            rows.append(["" if rows else method, f"first zero: {t}" if t == study.first_perfect else str(t)])
            rows[-1] += [*errors, *margins]
        sections.append(rows)
        for t in range(1, study.last + 1):
            train, test = 100 * study.train_errors[t - 1], 100 * study.test_errors[t - 1]
            facts = {"train_error_percent": train, "test_error_percent": test, **_margin_summary(study, t)}
            setting = {"method": method, "dataset": dataset, "n_train": n_train, "round": t}
            records += [{**setting, "quantity": key, "value": float(value)} for key, value in facts.items()]
    table = Table(
        f"Errors and training margins by round on {dataset}: {n_train:,} training rows, {n_test:,} test rows",
        ["Method", "Round", "Training error, %", "Test error, %", "Least margin", "Median margin"],
        sections,
        [
            *(f"{method}: {verdict(study)}." for method, study in studies.items()),
            f"This is one split, on which a test row is {100 / n_test:.2g} points. A margin is y·F(x) divided by the "
            "learners' total weight, so it lies between −1 and 1.",
        ],
    )
    return [table], records


def _margin_summary(study: MarginStudy, t: int) -> dict[str, float]:
    if t not in study.margins:
        return {}
    return {"least_margin": float(study.margins[t].min()), "median_margin": float(np.median(study.margins[t]))}


def verdict(study: MarginStudy) -> str:
    """Say what happened to the test error after the training error first reached zero."""
    if study.first_perfect is None:
        return f"training error does not reach zero by round {study.last}"
    if study.first_perfect == study.last:
        return "training error is first zero in the last round"
    then, now = 100 * study.test_errors[[study.first_perfect - 1, -1]]
    change = f"ends where it was, {now:.2f}%"
    if now != then:
        change = f"{'falls' if now < then else 'rises'} from {then:.2f}% to {now:.2f}%"
    return f"after training error is first zero, test error {change}"

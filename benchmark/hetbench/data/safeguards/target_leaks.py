"""Features that were made from the target. Only the user can say whether one will be known for new rows."""

from collections.abc import Sequence

import numpy as np
from scipy.special import gammaln

from hetbench.core.arrays import Array, Indices
from hetbench.core.errors import InputError
from hetbench.core.messages import Option, Text
from hetbench.core.text import listed, quoted
from hetbench.data.safeguards.inspection import Inspection, Labels

_CHANCE = 1e-3  # that any column of the table agrees so well by luck
_FEWEST_ROWS = 10
_AS_A_COPY = 0.9995  # a rank correlation
_ROWS_SCREENED = 200
_FEW_INCOMPLETE = 20  # where more measurements have missing values, those lie below a limit of detection


def recoded_target(inspection: Inspection) -> None:
    """Refuse a column that is the target in other words or other units, or a set of columns that codes it."""
    features = [column for column in inspection.labelled if column.is_feature]
    names = [column.name for column in features if _gives_target(inspection, column)]
    names = names or _in_other_units(inspection) or _indicators_of_classes(inspection, features)
    if names:
        what = "is the target recoded" if len(names) == 1 else "are the target recoded"
        cause = f"{listed(map(quoted, names))} {what}, so every method would look perfect."
        raise _refusal(inspection, "recoded-target", cause, names)


def filled_for_one_class(inspection: Inspection) -> None:
    """Refuse a column that has values for only one class, as a tumour's stage has, or for all but one."""
    if inspection.is_ordered:
        return
    is_given, classes = ~np.isnan(inspection.X), inspection.dataset.targets[: inspection.n_rows]
    incomplete = [at for at in np.flatnonzero(~is_given.all(axis=0)).tolist() if inspection.may_act_on(at)]
    if len(incomplete) > _FEW_INCOMPLETE:
        incomplete = [at for at in incomplete if at in inspection.dataset.categorical]
    causes = {}
    for at in incomplete:
        shares = classes[is_given[:, at]].sum(axis=0) / classes.sum(axis=0).clip(1)
        filled, name = shares > 0, inspection.dataset.feature_names[at]
        is_in_those = classes[:, filled].any(axis=1)
        is_of_one = filled.sum() == 1 and shares.max() >= 0.5
        lacks_one = (~filled).sum() == 1 and shares[filled].min() >= 0.95 and np.mean(~is_in_those) > 0.1
        log_chance = _log_choices(is_in_those.sum(), is_given[:, at].sum()) - _log_choices(
            len(classes), is_given[:, at].sum()
        )
        if (is_of_one or lacks_one) and log_chance + np.log(len(incomplete)) < np.log(_CHANCE):
            target = quoted(str(inspection.dataset.task.names[np.argmax(filled if is_of_one else ~filled)]))
            causes[name] = f"{quoted(name)} is {'filled only' if is_of_one else 'empty only'} for {target}"
    if causes:
        cause = f"{listed(causes.values(), 4)}, so its missing values give the target away."
        raise _refusal(inspection, "filled-for-one-class", cause, list(causes))


def _refusal(inspection: Inspection, code: str, cause: str, names: Sequence[str]) -> InputError:
    return inspection.error(
        code,
        cause,
        Text("If it is known only once the target is, give ", Option("drop", tuple(names)), "."),
        Text("If it is a true predictor, give ", Option("keep", tuple(names)), "."),
    )


def _log_choices(n: int, k: int) -> float:
    return float(gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1))


def _gives_target(inspection: Inspection, column: Labels) -> bool:
    """Return whether each of its few values goes with one class, one state of a label, or one range of the target."""
    codes, targets = column.codes[column.is_given], inspection.targets[column.is_given]
    n_values, n_outcomes = len(column.values), len(np.unique(inspection.outcomes))
    if n_values < 2 or len(codes) < max(_FEWEST_ROWS, 2 * n_values, inspection.n_rows / 2):
        return False
    if inspection.is_ordered and _cuts_into_ranges(codes, targets[:, 0]):
        return True
    if column.is_numeric and n_values > 2 * min(n_outcomes, 5) + n_outcomes:  # a score that separates is merely strong
        return False
    of_value = targets[np.unique(codes, return_index=True)[1]]
    is_determined = (targets == of_value[np.unique(codes, return_inverse=True)[1]]).all(axis=0) & (
        np.ptp(of_value, axis=0) > 0
    )
    is_one_choice = (inspection.targets.sum(axis=1) == 1).all()  # a feature may well mark one class among several
    if not (is_determined.all() if is_one_choice else is_determined.any()):
        return False
    shares = np.unique(targets[:, is_determined], axis=0, return_counts=True)[1] / len(codes)
    log_chance = (len(codes) - n_values) * np.log(shares @ shares) + np.log(inspection.X.shape[1])
    return bool(log_chance < np.log(_CHANCE * 50))


def _cuts_into_ranges(codes: Indices, ranks: Array) -> bool:
    """Return whether the values are ranges of a numeric target, such as "low" and "high"."""
    in_order = codes[np.argsort(ranks, kind="stable")]
    sizes = np.bincount(codes)
    is_telling = len(codes) >= 3 * _FEWEST_ROWS and len(codes) - sizes.max() >= _FEWEST_ROWS
    return bool(is_telling and np.count_nonzero(np.diff(in_order)) == np.count_nonzero(sizes) - 1)


def _in_other_units(inspection: Inspection) -> list[str]:
    """Return the features that put the rows in the order of a numeric target, or are constant within each class."""
    from scipy.stats import rankdata

    rows = np.unique(np.linspace(0, inspection.n_rows - 1, _ROWS_SCREENED).astype(int))
    X, outcomes = inspection.X[rows], inspection.outcomes[rows]
    if len(rows) < 2 * _FEWEST_ROWS:
        return []
    ordered, is_tie = X[np.argsort(outcomes, kind="stable")], np.diff(np.sort(outcomes)) == 0
    steps = np.diff(ordered, axis=0)
    if inspection.is_ordered:
        # Counting the steps up is cheap, and leaves few columns to be ranked.
        ups, downs = (steps[~is_tie] > 0).sum(axis=0), (steps[~is_tie] < 0).sum(axis=0)
        suspects = np.flatnonzero(np.abs(ups - downs) > 0.4 * np.maximum(ups + downs, _FEWEST_ROWS)).tolist()
        found = []
        for at in suspects:
            given = ~np.isnan(X[:, at])
            agreement = np.corrcoef(rankdata(X[given, at]), rankdata(outcomes[given]))[0, 1]
            found += [at] if given.mean() >= 0.5 and abs(agreement) > _AS_A_COPY else []
    else:
        is_constant_within = (steps[is_tie] == 0).all(axis=0) & (is_tie.sum() >= 2 * _FEWEST_ROWS)
        n_outcomes = len(np.unique(outcomes))
        found = [at for at in np.flatnonzero(is_constant_within).tolist() if len(np.unique(X[:, at])) == n_outcomes > 1]
        found = [at for at in found if len(np.unique(inspection.X[:, at])) == len(np.unique(inspection.outcomes))]
    return [inspection.dataset.feature_names[at] for at in found if inspection.may_act_on(at)]


def _indicators_of_classes(inspection: Inspection, features: Sequence[Labels]) -> list[str]:
    """Return the 0/1 columns that each lie within one class, if together they mark all the classes, or all but one."""
    outcomes, marks = inspection.outcomes, {}
    for column in features:
        if column.values == ["0", "1"] and column.is_given.all() and len(np.unique(outcomes[column.codes == 1])) == 1:
            marks[column.name] = column.codes == 1
    if len(marks) < 2 or inspection.is_ordered:
        return []
    n_marks = np.sum(list(marks.values()), axis=0)
    unmarked = np.unique(outcomes[n_marks == 0])
    is_a_coding = n_marks.max() == 1 and len(unmarked) <= 1 and not np.isin(outcomes[n_marks == 1], unmarked).any()
    return list(marks) if is_a_coding and n_marks.sum() >= 2 * _FEWEST_ROWS else []

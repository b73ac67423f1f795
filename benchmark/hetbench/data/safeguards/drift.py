"""A date along which both the target and the features drift: a method could then score well by learning the date."""

from dataclasses import replace

import numpy as np
from scipy import special

from hetbench.core.arrays import Array, Indices
from hetbench.core.errors import InputError
from hetbench.core.messages import Option, Text
from hetbench.core.text import listed, quoted
from hetbench.data.decisions import Decision
from hetbench.data.designs.partitions import TimeSteps, periods
from hetbench.data.designs.permutations import centred
from hetbench.data.safeguards.associations import differs_p, in_words, least_p
from hetbench.data.safeguards.inspection import Inspection, Times
from hetbench.data.safeguards.similarity import standardised

_LEVEL = 0.01
_FEWEST_ROWS = 24
_PERIODS = 6


def drift_in_time(inspection: Inspection) -> Decision | None:
    """Train on the past if both the target and the features drift along a date."""
    if inspection.options.time:
        return None
    telling = []  # features that give the time, when the target alone drifts
    for column in inspection.times:
        rows = _independent_rows(inspection, column)
        if len(rows) < _FEWEST_ROWS or not np.ptp(column.values[rows]) or column.test_rows_come_later:
            continue
        times, batches = column.values[rows], inspection.batches[rows]
        of_target = _drift_p(inspection.targets[rows], times, batches)
        if of_target >= _LEVEL:
            continue
        is_another = np.array(inspection.dataset.feature_names) != column.name
        if not is_another.any():
            return _decision(inspection, column, of_target)
        if _drift_p(standardised(inspection.prepared[rows][:, is_another]), times, batches) < _LEVEL:
            return _decision(inspection, column, of_target)
        telling += [column.name] if column.is_feature else []
    return _without(inspection, tuple(telling)) if telling else None


def _without(inspection: Inspection, names: tuple[str, ...]) -> Decision:
    return Decision(
        code="time-column",
        evidence=f"The target drifts along {listed(map(quoted, names))}, and the other features do not.",
        action="The time of collection was left out of the features.",
        changes={"drop": (*inspection.options.drop, *names)},
        undo=inspection.undo_for(names),
    )


def _independent_rows(inspection: Inspection, column: Times) -> Indices:
    """Return dated rows in time order, with ties at random. A subject who is seen only briefly gives one row."""
    rows = np.random.default_rng(0).permutation(np.flatnonzero(~np.isnan(column.values)))
    times, units = column.values[rows], inspection.units[rows]
    first, last = np.full(units.max(initial=0) + 1, np.inf), np.full(units.max(initial=0) + 1, -np.inf)
    np.minimum.at(first, units, times)
    np.maximum.at(last, units, times)
    if len(rows) and np.median((last - first)[units]) < np.ptp(times) / 2:
        rows = rows[np.sort(np.unique(units, return_index=True)[1])]
    return rows[np.argsort(column.values[rows], kind="stable")]


def _drift_p(values: Array, times: Array, batches: Indices) -> float:
    """Return the p-value for drift within batches, in columns whose rows are in time order.

    Drift may be a steady trend, a difference between periods, or a resemblance to the previous value.
    """
    own, order = centred(values.astype(float), batches), centred(np.arange(len(values))[:, None], batches)
    squares = (own**2).sum(axis=0).clip(1e-12)
    with_order = (own * order).sum(axis=0) / np.sqrt(squares * max((order**2).sum(), 1e-12))
    with_previous = (own[1:] * own[:-1]).sum(axis=0) / squares
    tests = (
        2 * special.ndtr(-np.abs(with_order) * np.sqrt(len(values) - len(np.unique(batches)))),
        differs_p(values, periods(times, _PERIODS), batches),
        special.ndtr(-with_previous * np.sqrt(len(values))),
    )
    # A small drift in many features shows in none alone.
    is_widespread = values.shape[1] > 10 and any(np.mean(p_values < _LEVEL) > 0.2 for p_values in tests)
    return 0 if is_widespread else least_p(np.concatenate(tests))


def _decision(inspection: Inspection, column: Times, p: float) -> Decision:
    evidence = f"Both the target ({in_words(p)}) and the features drift along {quoted(column.name)}."
    undo = inspection.undo_for((column.name,))
    if inspection.split_options:
        given = Option(next(iter(inspection.split_options)))
        raise inspection.error(
            "drift-conflict",
            Text(
                f"{evidence} So methods must be trained on the past, and the splits of ", given, " would not do that."
            ),
            Text("Leave out ", given, ", and hetbench will train on the past."),
            Text("To ignore the order in time, give ", Option(*undo), "."),
        )
    if problem := _why_no_steps(inspection, column):
        action = f"Methods could not be trained on the past, as {problem}, so signal cannot be told from drift."
        return Decision(code="drift-unresolved", evidence=evidence, action=action, undo=undo, rules_out_signal=True)
    action = "Methods were trained on the past and tested on later rows."
    return Decision(code="drift", evidence=evidence, action=action, changes={"time": column.name}, undo=undo)


def _why_no_steps(inspection: Inspection, column: Times) -> str:
    """Return why the rows cannot be split into steps in time, or nothing if they can."""
    if np.isnan(column.values).any():
        return "some rows have no date"
    dataset = replace(inspection.dataset, times=column.values)
    design = TimeSteps(has_groups=dataset.groups is not None, column=column.name, n_steps=TimeSteps.default_reps)
    try:
        splits = [design.split(dataset, 0, rep) for rep in design.splits(1, design.n_steps)]
    except InputError:
        return (
            "the earlier rows, without those of the tested subjects, are too few or all alike"
            if dataset.groups is not None
            else "the earlier rows are too few or all have one target"
        )
    can_score = any(dataset.task.can_be_fitted(dataset.y[split.test]) for split in splits)
    return "" if can_score else "the target never varies within a later period"

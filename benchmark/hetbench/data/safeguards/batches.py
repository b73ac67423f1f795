"""A batch that goes with the target: a method could then score well by learning only which batch a row is from."""

import numpy as np

from hetbench.core.text import count, listed, quoted
from hetbench.data.columns.groups import MOST_BATCHES
from hetbench.data.decisions import Decision
from hetbench.data.safeguards import naming
from hetbench.data.safeguards.associations import differs_p, in_words, least_p
from hetbench.data.safeguards.inspection import Inspection, Labels

# Judging within a batch costs little, whereas a batch that is missed passes as signal. So weak evidence is enough.
_LEVEL = 0.1
# A column with any other name must shift this share of many features. Biology, such as sex, seldom shifts so many.
_SHARE_SHIFTED, _MANY_FEATURES, _SHIFT_LEVEL = 0.35, 20, 0.01
_FEW_VALUES = 12  # of a date, or of a column that is not named like a batch
_SEXES = {"m", "f", "male", "female"}


def batches(inspection: Inspection) -> Decision | None:
    options = inspection.options
    if options.batch or options.hold_out:
        return None
    found: list[Labels] = []
    p_values: list[float] = []
    within = np.zeros(inspection.n_rows, int)
    columns = [column for column in inspection.labelled if _is_a_batch(inspection, column)]
    # The strongest first. Another is added only if it still goes with the target within the earlier ones.
    for column in sorted(columns, key=lambda own: least_p(differs_p(inspection.targets, own.codes))):
        p = least_p(differs_p(inspection.targets, column.codes, within))
        crossed = np.unique(within * (len(column.values) + 1) + column.codes, return_inverse=True)[1]
        if p < _LEVEL and crossed.max() < min(inspection.n_rows / 2, MOST_BATCHES):
            found, within, p_values = [*found, column], crossed, [*p_values, p]
    if not found:
        return None
    names = tuple(column.name for column in found)
    what = "looks like a batch" if len(names) == 1 else "look like batches"
    return Decision(
        code="batch",
        evidence=f"{listed(map(quoted, names))} {what}, and the target differs between its "
        f"{count(within.max() + 1, 'value')} ({in_words(p_values[0])}).",
        action="Signal and features were judged within batches, and the batch was not used as a feature.",
        changes={"batch": ",".join(names)},
        undo=inspection.undo_for(names),
    )


def _is_a_batch(inspection: Inspection, column: Labels) -> bool:
    if column.is_id:
        return False
    if not 2 <= len(column.values) <= min(inspection.n_rows / 3, MOST_BATCHES) or _restates_target(inspection, column):
        return False
    if column.is_date and len(column.values) > _FEW_VALUES:  # many dates are an order in time
        return False
    if naming.names_batches(column.name, column.values) or (column.is_date and not naming.names_birth(column.name)):
        return not column.is_date or inspection.options.time is None
    is_biological = naming.is_clinical(column.name) or {value.lower() for value in column.values} <= _SEXES
    if (
        is_biological
        or naming.names_subjects(column.name)
        or len(column.values) > min(inspection.n_rows / 6, _FEW_VALUES)
    ):
        return False
    measurements = inspection.measurements
    if measurements.shape[1] < _MANY_FEATURES or (column.is_feature and not inspection.has_few_discrete_columns):
        return False
    classes = inspection.strata
    cuts_across_classes = len(np.unique(np.column_stack([classes, column.codes]), axis=0)) > len(column.values)
    shifted = differs_p(measurements, column.codes[inspection.sample], classes[inspection.sample]) < _SHIFT_LEVEL
    return bool(cuts_across_classes and shifted.mean() > _SHARE_SHIFTED)  # a subtype does not cut across them


def _restates_target(inspection: Inspection, column: Labels) -> bool:
    """Return whether its values are the names of the classes, as in a column "cohort" of cases and controls."""
    classes = {str(name).casefold() for name in inspection.dataset.task.names}
    return not all(value.isdigit() for value in column.values) and {v.casefold() for v in column.values} <= classes

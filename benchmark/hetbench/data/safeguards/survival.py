"""An event with its follow-up time. Neither is a sound target alone, and each gives the other away."""

import numpy as np

from hetbench.core.messages import Option, Text
from hetbench.core.text import quoted
from hetbench.data.safeguards import naming
from hetbench.data.safeguards.associations import differs_p, least_p
from hetbench.data.safeguards.inspection import Inspection

_FEWEST_TIMES = 8


def survival_data(inspection: Inspection) -> None:
    """Refuse an event with its follow-up time, whichever of the two is the target."""
    target = inspection.target_name
    if inspection.is_ordered:
        pairs = [(name, target, name) for name in _events(inspection) if _is_follow_up(target, event=name)]
    else:
        pairs = [(target, name, name) for name in _follow_up_times(inspection)]
    if not pairs:
        return
    event, time, feature = pairs[0]
    raise inspection.error(
        "survival-data",
        f"{quoted(event)} looks like an event, and {quoted(time)} like its follow-up time. hetbench does no survival "
        "analysis: it would take censored rows for complete ones, and each of the two columns gives the other away.",
        "Use a survival model, such as Cox regression in lifelines, scikit-survival or R's survival.",
        Text(
            "To use hetbench, make a target of whether the event came by a fixed time, delete the rows that were "
            "censored before then, and leave out both columns with ",
            Option("drop"),
            ".",
        ),
        Text("To predict the target as it is, give ", Option("drop", feature), "."),
        Text("If the two are not survival data, give ", Option("keep", feature), "."),
    )


def _is_follow_up(time: str, event: str) -> bool:
    """Return whether the names are those of a follow-up time and its event."""
    return naming.names_an_event(event) and (naming.names_follow_up(time) or naming.is_plain_duration(time))


def _events(inspection: Inspection) -> list[str]:
    return [column.name for column in inspection.labelled if column.is_feature and len(column.values) == 2]


def _follow_up_times(inspection: Inspection) -> list[str]:
    if len(np.unique(inspection.outcomes)) > 3:  # a third outcome may be a competing event
        return []
    found = []
    for at in inspection.named_features:
        name, values = inspection.dataset.feature_names[at], inspection.X[:, at]
        if at in inspection.dataset.categorical or not (naming.names_follow_up(name) or naming.is_plain_duration(name)):
            continue
        given = ~np.isnan(values)
        if len(np.unique(values[given])) < _FEWEST_TIMES or values[given].min() < 0:
            continue
        # Follow-up ends at the event, so the time differs with it, whatever the event is called.
        ends_with_event = least_p(differs_p(values[given, None], inspection.outcomes[given])) < 0.05
        if _is_follow_up(name, inspection.target_name) or (naming.names_follow_up(name) and ends_with_event):
            found.append(name)
    return found

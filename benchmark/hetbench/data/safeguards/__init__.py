"""Safeguards: the step between reading a user's table and splitting it.

A safeguard is one function of an `Inspection`. It returns nothing, raises an `InputError`, or returns a `Decision`: the
change to the options that a careful analyst would have made. To add one, enter it in `SAFEGUARDS` and in the docs.
"""

from collections.abc import Callable, Collection
from typing import TypeVar

from hetbench.data.decisions import Decision, after
from hetbench.data.loading import Reading
from hetbench.data.options import DataOptions
from hetbench.data.safeguards.batches import batches
from hetbench.data.safeguards.counts import sequencing_counts
from hetbench.data.safeguards.drift import drift_in_time
from hetbench.data.safeguards.identifiers import identifiers
from hetbench.data.safeguards.inspection import Inspection
from hetbench.data.safeguards.related_rows import related_rows, training_rows_in_test_set
from hetbench.data.safeguards.subjects import subjects
from hetbench.data.safeguards.survival import survival_data
from hetbench.data.safeguards.target_leaks import filled_for_one_class, recoded_target

Options = TypeVar("Options", bound=DataOptions)

# Each sees the data as the ones before it have left it. So a batch that equals the class is not refused as a copy of
# the target, and an identifier does not hide that two rows are copies.
SAFEGUARDS: tuple[Callable[[Inspection], Decision | None], ...] = (
    survival_data,
    batches,
    subjects,
    identifiers,
    recoded_target,
    filled_for_one_class,
    sequencing_counts,
    training_rows_in_test_set,
    related_rows,
    drift_in_time,
)


def guarded(
    read: Callable[[Options], Reading], options: Options, split_options: Collection[str] = ()
) -> tuple[Reading, tuple[Decision, ...]]:
    """Read the data and apply each safeguard in turn. After a decision it is read again, as if the user had typed it.

    `split_options` names the options that the user gave to choose the splits, such as "folds".
    """
    given, decisions = options, []
    inspection = Inspection(read(options), options, given, split_options)
    for safeguard in SAFEGUARDS:
        if decision := safeguard(inspection):
            decisions.append(decision)
            options = options.model_copy(update=decision.changes)
            with after([decision]):
                inspection = Inspection(read(options), options, given, split_options)
    return inspection.reading, tuple(decisions)

"""How a study is laid out: which rows train and which test, what is independent, and how to say so.

A split depends on the data and the options, never on a run's seed.
"""

from hetbench.data.designs.partitions import Folds, HoldOut, TimeSteps
from hetbench.data.designs.repeated import (
    USUAL_TRAIN_FRACTION,
    BuiltInSplits,
    CappedGroups,
    Design,
    FixedTest,
    PublishedSplits,
    design_of,
)

__all__ = [
    "USUAL_TRAIN_FRACTION",
    "BuiltInSplits",
    "CappedGroups",
    "Design",
    "FixedTest",
    "Folds",
    "HoldOut",
    "PublishedSplits",
    "TimeSteps",
    "design_of",
]

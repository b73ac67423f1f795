"""Study designs: which rows train and which test, what is independent, and how targets may be permuted.

A split depends on the data and the options, never on a run's seed. `views/designs.py` describes designs in words.
"""

from hetbench.data.designs.fixed_test import VALIDATION, FixedTest, Validation, design_of
from hetbench.data.designs.one_split import OneSplit, check_repetitions
from hetbench.data.designs.partitions import HoldOut, KFolds, TimeSteps
from hetbench.data.designs.repeated import (
    DEFAULT_TRAIN_FRACTION,
    BuiltInSplits,
    CappedGroups,
    Design,
    PublishedSplits,
)

__all__ = [
    "DEFAULT_TRAIN_FRACTION",
    "VALIDATION",
    "BuiltInSplits",
    "CappedGroups",
    "Design",
    "FixedTest",
    "HoldOut",
    "KFolds",
    "OneSplit",
    "PublishedSplits",
    "TimeSteps",
    "Validation",
    "check_repetitions",
    "design_of",
]

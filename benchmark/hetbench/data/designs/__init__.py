"""Study designs: which rows train and which test, what is independent, and how targets may be permuted.

A split depends on the data and the options, never on a run's seed. `views/designs.py` describes designs in words.
"""

from hetbench.data.designs.partitions import HoldOut, KFolds, TimeSteps
from hetbench.data.designs.repeated import (
    DEFAULT_TRAIN_FRACTION,
    BuiltInSplits,
    CappedGroups,
    Design,
    FixedTest,
    PublishedSplits,
    design_of,
)

__all__ = [
    "DEFAULT_TRAIN_FRACTION",
    "BuiltInSplits",
    "CappedGroups",
    "Design",
    "FixedTest",
    "HoldOut",
    "KFolds",
    "PublishedSplits",
    "TimeSteps",
    "design_of",
]

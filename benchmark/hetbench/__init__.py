"""The heterogeneous boosters of Reeve, Kabán and Bootkrajang (2022), and a suite that compares them with other methods.

The public Python interface is the names here, `hetbench.baselines` and `hetbench.theory`. The rest is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hetbench.api import RunResult, load_run, run
    from hetbench.auto.classifier import AutoHetBoostClassifier
    from hetbench.auto.regressor import AutoHetBoostRegressor
    from hetbench.boosting.classifier import HetBoostClassifier
    from hetbench.boosting.cross_validated import HetBoostClassifierCV, HetBoostRegressorCV
    from hetbench.boosting.regressor import HetBoostRegressor
    from hetbench.core.errors import InputError
    from hetbench.core.progress import Progress

__version__ = "0.3.0"
__all__ = [
    "AutoHetBoostClassifier",
    "AutoHetBoostRegressor",
    "HetBoostClassifier",
    "HetBoostClassifierCV",
    "HetBoostRegressor",
    "HetBoostRegressorCV",
    "InputError",
    "Progress",
    "RunResult",
    "__version__",
    "load_run",
    "run",
]

# These are imported on first use, so that `hetbench --help` loads no numeric library.
_MODULE_OF = {
    "AutoHetBoostClassifier": "hetbench.auto.classifier",
    "AutoHetBoostRegressor": "hetbench.auto.regressor",
    "HetBoostClassifier": "hetbench.boosting.classifier",
    "HetBoostClassifierCV": "hetbench.boosting.cross_validated",
    "HetBoostRegressor": "hetbench.boosting.regressor",
    "HetBoostRegressorCV": "hetbench.boosting.cross_validated",
    "InputError": "hetbench.core.errors",
    "Progress": "hetbench.core.progress",
} | dict.fromkeys(("RunResult", "load_run", "run"), "hetbench.api")


def __getattr__(name: str) -> Any:
    if name in _MODULE_OF:
        return getattr(import_module(_MODULE_OF[name]), name)
    raise AttributeError(f"module 'hetbench' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__

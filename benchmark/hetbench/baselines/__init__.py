"""The methods that the boosters are compared with, each a scikit-learn estimator with its published settings."""

from hetbench.baselines.cocoa import COCOA
from hetbench.baselines.ecc import ECC
from hetbench.baselines.frakel import FRAkEL
from hetbench.baselines.rase import RaSEKNN, RaSELDA
from hetbench.baselines.rp_ensemble import RPEnsembleKNN, RPEnsembleLDA

__all__ = ["COCOA", "ECC", "FRAkEL", "RPEnsembleKNN", "RPEnsembleLDA", "RaSEKNN", "RaSELDA"]

"""The names of array types."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]  # the optimiser's own state, where squared gradients would leave float32's range
Indices = NDArray[Any]

"""Array types. A set of points is always (runs, factors), in the unit cube."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.floating[Any]]
Positions = NDArray[np.intp]
Mask = NDArray[np.bool_]

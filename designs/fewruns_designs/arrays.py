"""Array types. A set of points is always (runs, factors), in the unit cube."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.floating[Any]]
Positions = NDArray[np.intp]
Mask = NDArray[np.bool_]


def frozen(array: Array) -> Array:
    """A copy that cannot change, so that what is computed from it may be kept."""
    copy = np.array(array)
    copy.flags.writeable = False
    return copy

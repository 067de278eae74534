"""Where runs fail."""

import numpy as np

from fewruns_designs.arrays import Array
from fewruns_designs.inputs import Space
from fewruns_designs.strategies.history import History


def success_chance(space: Space, history: History, points: Array) -> Array:
    return np.ones(len(points))

"""What a strategy knows of a campaign's runs."""

from typing import NamedTuple

import numpy as np

from fewruns_designs.arrays import Array


class History(NamedTuple):
    """Points, each (runs, factors). Results reach a strategy through the models that it is given."""

    completed: Array
    pending: Array
    failed: Array

    @property
    def taken(self) -> Array:
        return np.vstack(self)

"""Input laws, their orthonormal bases, and the space that they span."""

from fewruns_designs.inputs.laws import Law
from fewruns_designs.inputs.parsing import space_of
from fewruns_designs.inputs.space import Space

__all__ = ["Law", "Space", "space_of"]

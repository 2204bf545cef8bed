"""Scene units: the longer side is 1, so map coordinates in the millions never reach the GPU."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from thalweg.checks import Doubles


@dataclass(frozen=True)
class Space:
    #: The point, in metres, that is the scene's (0, 0, 0).
    corner: tuple[float, float, float]
    #: The scene's unit, in metres.
    extent: float
    exaggeration: float = 1.0

    @property
    def scale(self) -> Doubles:
        """The scene units in a metre, along each axis."""
        return np.asarray(np.divide([1, 1, self.exaggeration], self.extent))

    def to_scene(self, points: ArrayLike) -> Doubles:
        return np.asarray((np.asarray(points, np.float64) - self.corner) * self.scale)

    def to_metres(self, points: ArrayLike) -> Doubles:
        return np.asarray(np.asarray(points, np.float64) / self.scale + self.corner)

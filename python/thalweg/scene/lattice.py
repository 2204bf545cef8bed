"""The geometry of a grid: where its cells are."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from thalweg import checks
from thalweg.checks import Doubles

#: A point this many cells outside the frame still counts as on it.
_SLACK = 1e-6


@dataclass(frozen=True)
class Lattice:
    """`shape` is in array order; `corner` (south-west) and `spacing` are in the order x, y."""

    shape: tuple[int, ...]
    corner: tuple[float, ...]
    spacing: tuple[float, ...]
    crs: Any

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def counts(self) -> tuple[int, ...]:
        """The number of cells along x and y."""
        return self.shape[::-1]

    def centres(self, axis: int) -> Doubles:
        return self.corner[axis] + (np.arange(self.counts[axis]) + 0.5) * self.spacing[axis]

    def limits(self, axis: int) -> tuple[float, float]:
        return self.corner[axis], self.corner[axis] + self.counts[axis] * self.spacing[axis]

    def describe(self) -> str:
        return " and ".join(
            "{} from {:.10g} to {:.10g}".format("xyz"[axis], *self.limits(axis))
            for axis in range(self.ndim)
        )

    def point(self, name: str, value: Any) -> tuple[float, ...]:
        if self.ndim == 1:
            return (checks.number(f"on a 1-D terrain, {name}", value),)
        return checks.pair(f"on a 2-D terrain, {name}", value)

    def in_cells(self, points: Any) -> Doubles:
        """Points, one a row, measured in cells from the corner."""
        return np.asarray((np.atleast_2d(points) - self.corner) / self.spacing)

    def cells_at(self, positions: Doubles) -> tuple[Any, ...]:
        """An index of the cells that hold `positions`, leaving out those off the grid."""
        counts = np.array(self.counts)
        on_grid = ((positions >= -_SLACK) & (positions <= counts + _SLACK)).all(axis=1)
        cells = np.clip(np.floor(positions[on_grid] + _SLACK).astype(int), 0, counts - 1)
        return tuple(cells.T[::-1])

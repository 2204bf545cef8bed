"""The geometry of a grid: where its cells are."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from thalweg import checks
from thalweg.checks import Doubles, Mask
from thalweg.ranks import ALONE, Ranks

#: A point this many cells outside the frame still counts as on it.
_SLACK = 1e-6


@dataclass(frozen=True)
class Lattice:
    """`shape` is in array order; `corner` (south-west) and `spacing` are in the order x, y.

    Where `ranks` share the grid, masks and indices of cells cover only this rank's rows.
    """

    shape: tuple[int, ...]
    corner: tuple[float, ...]
    spacing: tuple[float, ...]
    crs: Any
    ranks: Ranks = ALONE

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def counts(self) -> tuple[int, ...]:
        """The number of cells along x and y."""
        return self.shape[::-1]

    def centres(self, axis: int) -> Doubles:
        return self.corner[axis] + (np.arange(self.counts[axis]) + 0.5) * self.spacing[axis]

    @property
    def own_rows(self) -> range:
        """Along the first axis."""
        return self.ranks.rows(self.shape[0])

    @property
    def own_shape(self) -> tuple[int, ...]:
        return len(self.own_rows), *self.shape[1:]

    def own_centres(self, axis: int) -> Doubles:
        rows, centres = self.own_rows, self.centres(axis)
        return centres[rows.start : rows.stop] if axis == self.ndim - 1 else centres

    def any(self, mask: Mask) -> bool:
        """Whether any cell is set, on any rank."""
        return self.ranks.any(mask.any())

    def highest(self, values: float | Doubles) -> float:
        """On any rank, leaving out NaN."""
        return self.ranks.max(float(np.fmax.reduce(values, axis=None, initial=-np.inf)))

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
        rows = self.own_rows
        cells[:, -1] -= rows.start
        return tuple(cells[(cells[:, -1] >= 0) & (cells[:, -1] < len(rows))].T[::-1])

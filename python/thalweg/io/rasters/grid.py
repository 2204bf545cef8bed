"""Where a raster's cells are."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from rasterio.transform import Affine

from thalweg.checks import Doubles

#: West, south, east and north.
Bounds = tuple[float, float, float, float]


@dataclass(frozen=True)
class Grid:
    """`transform` takes a column and a row, counted from the first cell's corner, to x and y."""

    shape: tuple[int, ...]
    transform: Any
    crs: Any

    @classmethod
    def from_corner(cls, shape: Any, corner: Any, spacing: Any, crs: Any) -> Self:
        """A grid whose row 0 is in the south."""
        return cls(tuple(shape), Affine(spacing[0], 0, corner[0], 0, spacing[1], corner[1]), crs)

    @classmethod
    def through(
        cls, shape: Any, cells: Doubles, places: Doubles, crs: Any, share: float, slack: float = 0
    ) -> Self | None:
        """The grid that puts `cells` at `places`, to within a `share` of a cell or `slack`."""
        if not np.isfinite(places).all():
            return None
        known, middle = np.column_stack([cells, np.ones(len(cells))]), places.mean(axis=0)
        fit, _, rank, _ = np.linalg.lstsq(known, places - middle, rcond=None)
        misses, cell = np.abs(known @ fit + middle - places), np.hypot(*fit[:2].T).min()
        if rank < 3 or not np.linalg.det(fit[:2]) or misses.max() > max(share * cell, slack):
            return None
        fit[2] += middle
        fit[:2][np.abs(fit[:2]) * max(shape) < 1e-3 * cell] = 0  # rounding is no rotation
        return cls(tuple(shape), Affine(*fit.T.ravel().tolist()), crs)

    @property
    def _steps(self) -> Doubles:
        """The step of one column and of one row, as rows."""
        t = self.transform
        return np.array([[t.a, t.d], [t.b, t.e]])

    @property
    def corner(self) -> tuple[float, float]:
        return self.transform.c, self.transform.f

    @property
    def spacing(self) -> tuple[float, float]:
        across, along = np.hypot(*self._steps.T).tolist()
        return across, along

    @property
    def is_rotated(self) -> bool:
        return bool(max(abs(self.transform.b), abs(self.transform.d)) > 1e-12 * min(self.spacing))

    @property
    def bounds(self) -> Bounds:
        outline = self.outline()
        (west, south), (east, north) = outline.min(axis=0).tolist(), outline.max(axis=0).tolist()
        return west, south, east, north

    @property
    def looks_like_degrees(self) -> bool:
        west, south, east, north = self.bounds
        cell = max(self.spacing)
        fits = west >= -180 - cell and east <= 360 + cell and max(-south, north) <= 90 + cell
        global_in_extent = abs(east - west - 360) <= cell and abs(north - south - 180) <= cell
        return fits and (cell < 0.5 or global_in_extent)

    def places(self, cells: Any) -> Doubles:
        """The x and y of positions given as (column, row)."""
        return np.asarray(np.asarray(cells) @ self._steps + self.corner)

    def cells(self, places: Any) -> Doubles:
        """The reverse of `places`."""
        return np.asarray(np.subtract(places, self.corner) @ np.linalg.inv(self._steps))

    def outline(self) -> Doubles:
        """Points all round the frame, close enough to follow it through a projection."""
        rows, columns = self.shape
        corners = np.array([(0, 0), (columns, 0), (columns, rows), (0, rows)])
        sides = np.linspace(corners, np.roll(corners, -1, axis=0), 32, endpoint=False, axis=1)
        return self.places(sides.reshape(-1, 2))

    def part(self, rows: range, columns: range) -> "Grid":
        t, (x, y) = self.transform, self.places((columns.start, rows.start))
        return Grid((len(rows), len(columns)), Affine(t.a, t.b, x, t.d, t.e, y), self.crs)

    def scaled(self, factor: float, crs: Any) -> "Grid":
        return Grid(self.shape, Affine(*np.multiply(self.transform[:6], factor)), crs)

    def describe(self) -> str:
        west, south, east, north = self.bounds
        return f"x from {west:.10g} to {east:.10g} and y from {south:.10g} to {north:.10g}"

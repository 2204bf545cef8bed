"""How steep a terrain is."""

import math

import numpy as np

from thalweg._core import Portable
from thalweg.checks import Doubles
from thalweg.scene.terrain import Terrain

#: The slope that stands for that of a terrain with none.
_FLAT = 0.01


def slopes(terrain: Terrain) -> Doubles:
    """In m/m; NaN beside a cell that is outside the domain."""
    bed, spacing = terrain.elevation, terrain._lattice.spacing[::-1]
    squares = np.zeros(bed.shape)
    for axis, size in enumerate(spacing):
        if bed.shape[axis] > 1:
            squares += np.gradient(bed, size, axis=axis) ** 2
    return np.sqrt(squares)


def mean_slope(terrain: Terrain, sea_level: float | None) -> float:
    """Of the land."""
    slope = slopes(terrain)
    land = (terrain.elevation > (-math.inf if sea_level is None else sea_level)) & ~np.isnan(slope)
    mean = float(slope[land].mean()) if land.any() else 0
    return mean if mean > 1e-9 else _FLAT


def repose_for(typical_slope: float) -> float:
    """An angle, in degrees, that only the steepest ground of a landscape passes."""
    return math.degrees(Portable.atan2(2.5 * typical_slope, 1))

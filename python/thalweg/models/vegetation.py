"""Where plants would grow."""

import math

import numpy as np

from thalweg.checks import Doubles, read_only
from thalweg.models.erosion import slopes
from thalweg.scene.terrain import Terrain


def vegetation(
    terrain: Terrain,
    mean_depth: Doubles,
    wet_depth: float | None,
    flooded_depth: float,
    steepest_degrees: float,
) -> Doubles:
    """Dampness, m² / (m² + wet²), times how far the ground is from flooded and from too steep."""
    if wet_depth is None:
        damp = mean_depth[(mean_depth > 0) & (mean_depth < flooded_depth / 2)]
        wet_depth = float(np.median(damp)) if damp.size else flooded_depth
    dampness = (mean_depth / np.hypot(mean_depth, wet_depth)) ** 2
    exposed = np.clip(2 - 2 * mean_depth / flooded_depth, 0, 1)
    steepness = np.nan_to_num(slopes(terrain)) / math.tan(math.radians(steepest_degrees))
    return read_only(np.asarray(dampness * exposed * np.clip(1 - steepness**2, 0, 1)))

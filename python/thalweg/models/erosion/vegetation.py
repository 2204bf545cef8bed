"""Where plants would grow."""

import math
from dataclasses import dataclass

import numpy as np

from thalweg import checks
from thalweg._core import Portable
from thalweg.checks import Doubles, read_only
from thalweg.scene.slopes import slopes
from thalweg.scene.terrain import Terrain


@dataclass(frozen=True)
class Habitat:
    """Nothing grows under a mean depth of `flooded_depth`, or above the angle of repose."""

    flooded_depth: float
    repose_degrees: float

    def density(
        self,
        terrain: Terrain,
        mean_depth: Doubles,
        wet_depth: float | None,
        steepest_degrees: float | None,
    ) -> Doubles:
        """Dampness, m² / (m² + wet²), times how far the ground is from flooded and too steep."""
        if wet_depth is None:
            damp = mean_depth[(mean_depth > 0) & (mean_depth < self.flooded_depth / 2)]
            wet_depth = float(np.median(damp)) if damp.size else self.flooded_depth
        angle = self.repose_degrees if steepest_degrees is None else steepest_degrees
        checks.number("steepest_degrees", checks.positive("steepest_degrees", angle), most=90)
        dampness = (
            mean_depth / Portable.hypot(mean_depth, checks.positive("wet_depth", wet_depth))
        ) ** 2
        exposed = np.clip(2 - 2 * mean_depth / self.flooded_depth, 0, 1)
        steepness = np.nan_to_num(slopes(terrain)) / Portable.tan(math.radians(angle))
        return read_only(np.asarray(dampness * exposed * np.clip(1 - steepness**2, 0, 1)))

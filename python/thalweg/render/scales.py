"""Defaults that suit a scene of any size, from a bathtub to a mountain range."""

import math

import numpy as np

from thalweg.render.sources import Snapshot

#: Heights are exaggerated until they span this share of the scene's width; in 1-D, the second.
_LEAST_RELIEF = (0.075, 0.16)
#: In the live view, a wave takes no longer than this many seconds to cross the scene.
_CROSSING_TIME = 15


def exaggeration(relief: float, extent: float, ndim: int) -> float:
    wanted = _LEAST_RELIEF[ndim == 1] * extent
    return min(max(wanted / relief, 1), 1000) if relief > 0 else 1


def film_depth(snapshot: Snapshot, width: float, length: float) -> float:
    """The depth of the sheet that heavy rain makes on these hills.

    By the kinematic wave it is (n r L / √S)^0.6; here n = 0.05, r = 50 mm/h, S = 0.1, and L is a
    quarter of the scene. Flat ground has no such sheets, so there nearly all water is shown.
    """
    rows, columns = snapshot.bed.shape
    east = np.nan_to_num(np.abs(np.diff(snapshot.bed, axis=1))).mean() * columns / width
    north = np.nan_to_num(np.abs(np.diff(snapshot.bed, axis=0))).mean() * rows / length
    sheet = (0.05 * 50e-3 / 3600 * max(width, length) / 4 / math.sqrt(0.1)) ** 0.6
    return float(sheet * np.clip(math.hypot(east, north) / 0.02, 0.02, 1))


def mean_depth(snapshot: Snapshot, film: float) -> float:
    """Of the water that is drawn, from a sample of the cells; 0 if there is none."""
    step = max(math.isqrt(snapshot.depth.size) // 128, 1)
    depth, bed = snapshot.depth[::step, ::step], snapshot.bed[::step, ::step]
    wet = depth[(depth > film) & ~np.isnan(bed)]
    return float(wet.mean()) if wet.size else 0.0


def pace(extent: float, depth: float, gravity: float) -> float:
    """Seconds on the model's clock for each second of viewing: real time, unless that is dull."""
    return max(extent / math.sqrt(gravity * max(depth, 1e-4 * extent)) / _CROSSING_TIME, 1)

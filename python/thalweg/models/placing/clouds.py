"""`Clouds`, with their defaults filled in from the terrain, for the core."""

import math

import numpy as np

from thalweg import _core
from thalweg.models.placing.placement import Placement
from thalweg.scene.clouds import Clouds
from thalweg.scene.spec import MM_PER_HOUR


def place_clouds(clouds: Clouds, placement: Placement, model_seed: int) -> _core.Clouds:
    lattice = placement.terrain._whole
    velocity = placement.values(clouds, "wind", vector=True)
    if not placement.ranks.any(velocity.any()):
        raise ValueError("Clouds need a wind to carry them inland, such as wind=(10, 0)")
    side, cell = max(np.multiply(lattice.counts, lattice.spacing)), max(lattice.spacing)
    radius = clouds.radius or max(side / 12, 1.5 * cell)
    if radius < cell:
        raise ValueError(f"Clouds' radius is {radius:g} m; it must be a cell, {cell:g} m, or more")
    over = None if clouds.over is None else placement.weights(clouds._replace(where=clouds.over))
    lake_area = clouds.lake_area or (math.pi * radius * radius if lattice.ndim == 2 else radius)
    reach = clouds.reach or side / 8
    return _core.Clouds(
        placement.grid,
        placement.schedule(clouds, clouds.wind),
        velocity,
        placement.pattern(None),
        placement.pattern(placement.weights(clouds)),
        placement.pattern(over),
        (clouds.mm_per_hour / MM_PER_HOUR, radius, reach, clouds.cover, lake_area),
        clouds.growth == "exponential",
        model_seed if clouds.seed is None else clouds.seed,
        placement.ranks.for_core,
    )

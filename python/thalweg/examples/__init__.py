"""Ready scenes. Each returns a model at time 0, and passes its keywords on to the model."""

import math
from typing import Any

import numpy as np

from thalweg import exact
from thalweg._core import Portable
from thalweg.examples.river_scene import river
from thalweg.examples.voxels import cave_waterfall, lava_shore, u_bend
from thalweg.models.erosion.erode import erode
from thalweg.models.erosion.pipes import PipeErosion
from thalweg.models.shallow_water import ShallowWater
from thalweg.scene.boundaries import Outflow
from thalweg.scene.forcing import Rain
from thalweg.scene.regions import Circle
from thalweg.scene.terrain import Terrain

__all__ = [
    "cave_waterfall",
    "dam_break",
    "island",
    "jacksboro",
    "lava_shore",
    "radial_dam_break",
    "river",
    "storm",
    "thacker_bowl",
    "u_bend",
]

_WGS84_RADIUS = 6378137.0
_WGS84_ECCENTRICITY_SQUARED = 6.69437999014e-3


def jacksboro() -> Terrain:
    """The US Geological Survey's terrain of the Jacksboro fault, Tennessee, that matplotlib ships.

    Its cells are 3 arc-seconds, which at its latitude is about 74 m by 92 m.
    """
    from matplotlib.cbook import get_sample_data

    dem: Any = get_sample_data("jacksboro_fault_dem.npz")
    with dem:
        latitude = math.radians((dem["ymin"] + dem["ymax"]) / 2)
        sine = Portable.sin(latitude)
        shrink = 1 - _WGS84_ECCENTRICITY_SQUARED * (sine * sine)
        across = _WGS84_RADIUS / math.sqrt(shrink)
        along = across * (1 - _WGS84_ECCENTRICITY_SQUARED) / shrink
        dx = math.radians(dem["dx"]) * across * Portable.cos(latitude)
        dy = math.radians(dem["dy"]) * along
        return Terrain(dem["elevation"], cell_size=(dx, dy), north_up=True)


def storm(**options: Any) -> ShallowWater:
    """An hour of rain at 50 mm/h on `jacksboro()`, free to run off the edges."""
    scene: dict[str, Any] = {
        "manning": 0.05,
        "boundaries": Outflow(),
        "forcing": [Rain(50, duration=3600)],
    }
    return ShallowWater(jacksboro(), **scene | options)


def island(cells: int = 256, **options: Any) -> PipeErosion:
    """A made-up island, set up by `tw.erode` but not yet eroded. Run it to about 2,500 s."""
    model: PipeErosion = erode(Terrain.fractal(cells, island=True), amount=0, **options)
    return model


def dam_break(cells: int = 400, right: float = 0.001, **options: Any) -> ShallowWater:
    """A 10 m flume with 5 mm of water left of its middle and `right` metres beyond. Run to 6 s."""
    terrain = Terrain(np.zeros(cells), cell_size=10 / cells, origin=-5)
    return ShallowWater(terrain, depth=np.where(terrain.x < 0, 0.005, right), **options)


def radial_dam_break(cells: int = 512, **options: Any) -> ShallowWater:
    """A 100 m tank, 0.5 m deep, with a column 2 m deep and 20 m in radius. Run it to 4 s."""
    terrain = Terrain(np.zeros((cells, cells)), cell_size=100 / cells, origin=(-50, -50))
    depth = np.where(terrain.mask(Circle((0, 0), 20)), 2.0, 0.5)
    return ShallowWater(terrain, depth=depth, **options)


def thacker_bowl(cells: int = 200, **options: Any) -> ShallowWater:
    """A lens of water that circles a 4 m bowl once every 4.49 s, as `exact.thacker` gives."""
    centres = (np.arange(cells) + 0.5) * 4 / cells - 2
    x, y = np.meshgrid(centres, centres)
    terrain = Terrain(exact.thacker_bed(x, y), cell_size=4 / cells, origin=(-2, -2))
    depth, velocity = exact.thacker(x, y, 0)
    return ShallowWater(terrain, depth=depth, velocity=velocity, **options)

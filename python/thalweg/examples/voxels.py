"""Ready worlds of voxels, which `tw.examples` offers."""

from typing import Any

import numpy as np

from thalweg._core import Portable
from thalweg.checks import Doubles
from thalweg.models.voxels.model import VoxelWater
from thalweg.scene.boundaries import Outflow
from thalweg.scene.voxels import LAVA, Spring


def _bumps(seed: int, *axes: Any) -> Doubles:
    """Smooth noise of about ±1: a sum of waves 9 to 40 voxels long."""
    random, total = np.random.default_rng(seed), np.zeros(np.broadcast(*axes).shape)
    for length in 9 * Portable.power(40 / 9, np.arange(14) / 13):
        heading = random.normal(size=len(axes))
        along = sum(part * axis for part, axis in zip(heading, axes, strict=True))
        turns = along / np.sqrt((heading**2).sum()) / length + random.random()
        total += length / 90 * Portable.sin(2 * np.pi * turns)
    return total


def _ramp(values: Any, low: float, high: float) -> Doubles:
    """From 0 at `low` to 1 at `high`, with no corners."""
    share = np.clip((values - low) / (high - low), 0, 1)
    return np.asarray(share * share * (3 - 2 * share))


def cave_waterfall(**options: Any) -> VoxelWater:
    """A stream comes off a cliff, and drops through a sinkhole to a lake in a cave.

    Run it to tick 600, and view it with `cutaway=np.s_[:, :20]`.
    """
    z, y, x = np.ogrid[:50, :56, :84]
    aside = np.abs(x - 42)
    cliff = _ramp(y + 2 * _bumps(1, x, y) * _ramp(aside, 3, 10) + aside**2 / 220, 42, 45)
    hills = 28 + 10 * cliff + 1.3 * _bumps(2, x, y) + 4 * _ramp(aside, 10, 45) * _ramp(y, 15, 50)
    stream_bed = 25 + 10 * (y > 43) + (y > 49)
    banks = _ramp(aside - 3 * Portable.exp(-(((y - 40) / 3) ** 2)), 3, 7)
    ground = np.maximum(stream_bed + (hills - stream_bed) * banks, stream_bed + (aside > 6))
    solid = z < np.where(y > 22, ground, hills)

    rough = _bumps(3, x, y, 1.5 * z)
    hall = ((x - 43) / 32) ** 2 + ((y - 22) / 22) ** 2 + ((z - 12) / 10.5) ** 2 < 1 + 0.25 * rough
    sinkhole = (Portable.hypot((x - 42) / 1.5, y - 22) < 9.6) & (z > 12)
    tunnel = (Portable.hypot(y - 22, z - 10.5) < 3.6) & (x > 60)
    solid &= ~(hall | sinkhole | tunnel) | (z < 2)
    scene: dict[str, Any] = {
        "fill": 255 * (~solid & (z < 7)),
        "forcing": [Spring(500, where=np.s_[36, 54, 40:45])],
        "boundaries": {"east": Outflow()},
    }
    return VoxelWater(solid, **scene | options)


def u_bend(**options: Any) -> VoxelWater:
    """A U-bend 20 voxels tall, whose west leg is full. It settles in about 150 ticks."""
    solid = np.ones((22, 5, 20), bool)
    solid[2:, :4, 2:6] = solid[2:, :4, 14:18] = solid[2:5, :4, 2:18] = False
    fill = np.where(~solid & (np.arange(20) < 6), 255, 0)
    scene: dict[str, Any] = {"fill": fill, "evaporation": False}
    return VoxelWater(solid, **scene | options)


def lava_shore(**options: Any) -> VoxelWater:
    """Lava spills from a crater, runs down to the sea and builds a delta. Run it to tick 700."""
    z, y, x = np.ogrid[:32, :88, :96]
    radius = Portable.hypot(x - 44, y - 58)
    cone = 40 * Portable.exp(-radius / 19) + 1.3 * _bumps(4, x, y) * _ramp(radius, 5, 14)
    aside = np.abs(x - 44 - 0.3 * (58 - y) - 2 * Portable.sin((58 - y) / 3.5))
    gully = _ramp(-aside, -4.5, -2.5) * (y < 58)
    cliffs = 3 * (cone > 7.5) * _ramp(-cone, -24, -8)
    slopes = np.clip(cone + cliffs - gully * (cliffs + 1.5 + 0.2 * cone), 2, 27)
    solid = z < np.where(radius < 5, 21, np.minimum(slopes, 27 - 6 * gully))
    scene: dict[str, Any] = {
        "fill": np.where(solid, 0, np.clip(255 * (7.8 - z), 0, 255).round()),
        "forcing": [Spring(90, liquid=LAVA, where=np.s_[21, 57:60, 43:46])],
        "evaporation": False,
    }
    return VoxelWater(solid, **scene | options)

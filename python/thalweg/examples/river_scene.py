"""The scene of `examples.river`."""

from typing import Any

import numpy as np

from thalweg._core import Portable
from thalweg.checks import Doubles
from thalweg.models.shallow_water import ShallowWater
from thalweg.scene.bodies import Box
from thalweg.scene.boundaries import Discharge, Level
from thalweg.scene.regions import Circle
from thalweg.scene.terrain import Terrain
from thalweg.scene.tracers import Spill, Tracer

_LENGTH, _SLOPE, _DISCHARGE = 48, 0.002, 10
#: Each rock's x, its offset from the middle of the river, its radius and its height, in metres.
_ROCKS = (
    (15, 1.0, 1.3, 1.9),
    (21.5, -2.6, 1.1, 1.6),
    (27, 2.0, 1.6, 2.1),
    (28.8, 3.2, 0.9, 1.4),
    (35, -1.2, 1.2, 1.8),
    (41, 2.4, 0.9, 1.5),
)
#: Each log's x, its offset, its length and its yaw in degrees.
_LOGS = (
    (2.5, -1.8, 2.6, 40),
    (3.5, 2.0, 3.0, -15),
    (6.0, 0.0, 2.2, 100),
    (8.5, -2.4, 3.2, 10),
    (9.5, 2.6, 2.4, 60),
    (12.0, -1.2, 2.8, -30),
)


def _middle(x: Any) -> Any:
    return 2.6 * Portable.sin(2 * np.pi * (x - 12) / _LENGTH)


def _lumps(x: Doubles, y: Doubles, wavelength: float, seed: int) -> Doubles:
    """Smooth noise with a deviation of about 1, the same on any grid."""
    angles, stretches, phases = 2 * np.pi * np.random.default_rng(seed).random((3, 12, 1, 1))
    along = (x * Portable.cos(angles) + y * Portable.sin(angles)) * (3 + stretches) / wavelength
    return np.asarray(Portable.sin(along + phases).sum(axis=0) / np.sqrt(6))


def river(cells: int = 240, **options: Any) -> ShallowWater:
    """48 m of a river with rocks, six logs, and dye that is spilt from 2 s to 22 s. Run to 30 s."""
    size, rows = _LENGTH / cells, cells * 5 // 8
    south = -rows * size / 2
    x, y = np.meshgrid((np.arange(cells) + 0.5) * size, south + (np.arange(rows) + 0.5) * size)
    offset = np.abs(y - _middle(x) + 0.25 * _lumps(x, y, 7, 1))
    shore = 1 / (1 + Portable.exp(1.3 * (5.6 - offset)))
    hills = np.maximum(offset - 6.5, 0) * (0.2 + 0.05 * _lumps(x, y, 12, 2))
    level = -_SLOPE * x
    bed = level - 1.15 + 2 * shore + hills + 0.03 * _lumps(x, y, 2.5, 3)
    rough = 1 + 0.1 * _lumps(x, y, 2, 4) + 0.04 * _lumps(x, y, 0.8, 5)
    for along, across, radius, height in _ROCKS:
        gap = rough * Portable.hypot(x - along, y - _middle(along) - across) / radius
        bed += height * Portable.exp(-gap * gap * gap)

    depth = np.maximum(level - bed, 0)
    conveyance = depth * np.sqrt(depth)
    east = _DISCHARGE * np.sqrt(depth) / (size * conveyance.sum(axis=0))
    north = east * np.gradient(_middle(x), size, axis=1)
    scene: dict[str, Any] = {
        "depth": depth,
        "velocity": (east, north),
        "manning": 0.03,
        "boundaries": {
            "west": Discharge(_DISCHARGE, where=conveyance),
            "east": Level(-_SLOPE * _LENGTH),
        },
        "tracers": {"dye": Tracer(diffusion=0.004, scale=1)},
        "forcing": Spill("dye", 14, where=Circle((9, _middle(9) + 1.4), 0.5), start=2, duration=20),
        "bodies": [
            Box((length, 0.5, 0.36), (along, _middle(along) + across), 480, rotation=yaw)
            for along, across, length, yaw in _LOGS
        ],
    }
    return ShallowWater(Terrain(bed, size, (0, south)), **scene | options)

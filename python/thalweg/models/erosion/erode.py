"""Erosion in one line, with rates taken from the terrain's own scales."""

import math
from typing import Any

import numpy as np

from thalweg import checks
from thalweg._core import Portable
from thalweg.io.paths import PathLike
from thalweg.models.erosion.droplets import DropletErosion
from thalweg.models.erosion.pipes import PipeErosion
from thalweg.models.model import as_terrain
from thalweg.scene.boundaries import Level, Outflow
from thalweg.scene.clouds import Clouds
from thalweg.scene.forcing import Rain
from thalweg.scene.slopes import mean_slope, repose_for
from thalweg.scene.terrain import Terrain

_DROPS_PER_CELL = 7
_SPEEDUP = 1000
_GRAVITY = 9.81


def erode(
    terrain: Terrain,
    method: str = "pipes",
    amount: float = 1.0,
    *,
    sea_level: float | str | None = "auto",
    wind: tuple[float, float] | None = None,
    output: PathLike | None = None,
    every: float | None = None,
    overwrite: bool = False,
    progress: bool | None = None,
    **options: Any,
) -> Any:
    """Cuts valleys into a terrain, and returns the model, whose `terrain` is the result.

    Args:
        terrain: Of any size of cell and any relief.
        method: "pipes" for a `PipeErosion`, with rivers and lakes, or "drops" for a
            `DropletErosion`.
        amount: Multiplies the duration. 0 sets the model up and leaves it at its start.
        sea_level: In metres, or None for no sea. By default it is 0 if the terrain is an island,
            with its whole frame below 0.
        wind: A direction `(x, y)`. The rain then comes from `Clouds`, and leaves a dry lee.
        output: A run file to write. It, `every`, `overwrite` and `progress` are passed to `run`.
        options: Arguments of the model, in place of the chosen ones.

    The rain and the rates shape a landscape in seconds, and are far above nature's.
    """
    as_terrain(terrain)
    checks.choice("method", method, ("pipes", "drops"))
    checks.number("amount", amount, least=0)
    sea = _sea_level(terrain, sea_level)
    model: PipeErosion | DropletErosion
    if method == "pipes":
        settings, duration = _pipe_settings(terrain, sea, wind)
        if "depth" in options:
            del settings["level"]
        model = PipeErosion(terrain, **settings | options)
        until = amount * duration
    elif wind is None:
        settings = {"sea_level": sea, "boundaries": Outflow()}
        model = DropletErosion(terrain, **settings | options)
        until = round(amount * _DROPS_PER_CELL * terrain._inside.sum())
    else:
        raise ValueError('wind needs method="pipes"; drops take a map as rain=')
    model.run(until, output, every, overwrite, progress)
    return model


def _sea_level(terrain: Terrain, given: Any) -> float | None:
    if isinstance(given, str) and checks.choice("sea_level", given, ("auto",)):
        bed = terrain.elevation
        frame = np.concatenate([bed.take([0, -1], axis).ravel() for axis in range(bed.ndim)])
        return 0.0 if (frame < 0).all() and np.nanmax(bed) > 0 else None
    return None if given is None else checks.number("sea_level", given)


def _pipe_settings(terrain: Terrain, sea: float | None, wind: Any) -> tuple[dict[str, Any], float]:
    """The model's arguments and the duration, as multiples of those of a typical stream.

    That stream drains 250 cells, and runs down the land's mean slope at a Froude number of 0.29.
    """
    cell, slope = min(terrain._lattice.spacing), mean_slope(terrain, sea)
    depth = 0.16 * slope * cell
    speed = 0.29 * math.sqrt(_GRAVITY * depth)
    crossing = cell / speed
    rain = depth / (250 * crossing)
    erodibility = 0.58 * math.sqrt(speed / depth) / _SPEEDUP
    forcing: Any = Rain(rain * 3.6e6)
    if wind is not None:
        direction = np.array(checks.pair("wind", wind))
        if sea is None or not direction.any():
            raise ValueError("wind needs a direction, and a sea_level for its clouds to form over")
        direction = direction / np.abs(direction).max()
        velocity = direction * 8 * speed / Portable.hypot(*direction)
        side = max(np.multiply(terrain._lattice.counts, terrain._lattice.spacing))
        forcing = Clouds(tuple(velocity), 14 * rain * 3.6e6, reach=side / 24, cover=2)
    settings = {
        "level": sea,
        "forcing": forcing,
        "boundaries": Outflow() if sea is None else Level(sea),
        "manning": min(Portable.cbrt(depth * depth) * math.sqrt(slope) / speed, 100),
        "speedup": _SPEEDUP,
        "erodibility": erodibility,
        "capacity": erodibility / (0.1 * rain),
        "settling": 0.03 / crossing,
        "threshold": 0.025 * depth * speed,
        "pool_depth": 3.5 * depth,
        "wave_depth": depth,
        "repose_degrees": repose_for(slope),
        "creep": 0.01 * (cell * cell) / crossing / _SPEEDUP,
    }
    return settings, 185 * crossing

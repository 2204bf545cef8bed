"""A model's `forcing=`, checked and handed to the core in SI units."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from thalweg import _core, checks
from thalweg.checks import Doubles
from thalweg.models.placing.placement import Placement
from thalweg.scene.boundaries import Boundary
from thalweg.scene.forcing import (
    Coriolis,
    Evaporation,
    Force,
    Forcing,
    GreenAmpt,
    Infiltration,
    Pressure,
    Rain,
    Source,
    Wind,
)

_MM_PER_HOUR = 3.6e6  # in 1 m/s
_EARTH_SPIN = 7.2921159e-5  # rad/s


def as_forcing(forcing: Any) -> tuple[Forcing, ...]:
    """One forcing, or any collection of them, as a tuple."""
    several = isinstance(forcing, Iterable) and not isinstance(forcing, str | dict)
    items = tuple(forcing) if several else (forcing,)
    for item in items:
        if not isinstance(item, Forcing):
            cure = "it belongs in boundaries=" if isinstance(item, Boundary) else "try tw.Rain(10)"
            raise TypeError(f"forcing must be a list of forcings, not {checks.brief(item)}; {cure}")
    return items


def place_forcing(forcing: Forcing, placement: Placement) -> _core.Forcing:
    kinds = _core.ForcingKind
    weights = placement.weights(forcing, signed=isinstance(forcing, Force | Pressure | Wind))
    match forcing:
        case Force(acceleration=strength):
            kind, values = kinds.force, placement.values(forcing, "acceleration", vector=True)
        case Pressure(pascals=strength):
            kind, values = kinds.pressure, placement.values(forcing, "pascals")
        case Rain(mm_per_hour=strength):
            kind, values = kinds.rain, placement.values(forcing, "mm_per_hour") / _MM_PER_HOUR
        case Source(m3_per_s=strength):
            kind, values = kinds.source, _source_rates(forcing, weights, placement)
        case Infiltration(mm_per_hour=strength) | Evaporation(mm_per_hour=strength):
            kind, values = kinds.loss, placement.values(forcing, "mm_per_hour") / _MM_PER_HOUR
        case GreenAmpt(conductivity_mm_per_hour=strength):
            conductivity = placement.values(forcing, "conductivity_mm_per_hour") / _MM_PER_HOUR
            suction = placement.values(forcing, "suction_mm") / 1000
            kind = kinds.green_ampt
            values = _joined(conductivity, suction * placement.values(forcing, "deficit"))
        case Wind(velocity=strength, drag=drag):
            velocity = placement.values(forcing, "velocity", vector=True)
            kind, values = kinds.wind, _joined(velocity[:, :1], velocity[:, 1:], drag or 0.0)
        case Coriolis(latitude=strength):
            if len(placement.terrain.shape) == 1:
                raise ValueError("Coriolis turns the flow sideways, so it needs a 2-D terrain")
            latitude = np.radians(placement.values(forcing, "latitude"))
            kind, values = kinds.coriolis, 2 * _EARTH_SPIN * np.sin(latitude)
        case _:
            raise TypeError(f"this model cannot apply {forcing!r}")
    schedule = placement.schedule(forcing, strength)
    where, communicator = placement.pattern(weights), placement.ranks.for_core
    return _core.Forcing(kind, placement.grid, schedule, values, where, communicator)


def _joined(*components: Doubles | float) -> Doubles:
    return np.concatenate(np.broadcast_arrays(*components), axis=1)


def _source_rates(source: Source, weights: Doubles | None, placement: Placement) -> Doubles:
    """In m/s at a weight of 1."""
    values = placement.values(source, "m3_per_s")
    area = math.prod(placement.terrain._lattice.spacing)
    if values[0].size == 1:
        area *= placement.total(weights)
    return values / area

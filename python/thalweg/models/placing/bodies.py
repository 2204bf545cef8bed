"""A model's `bodies=`, checked and handed to the core."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from thalweg import _core, checks
from thalweg.checks import Doubles
from thalweg.models.placing.placement import Placement
from thalweg.scene.bodies import Body, Box
from thalweg.scene.series import Series
from thalweg.scene.terrain import Terrain

_AT_REST = (0.0, 0.0, 0.0)
#: In m/s.
_FASTEST_PATH = 1e3


def as_bodies(bodies: Any) -> tuple[Body, ...]:
    """One body, or any collection of them, as a tuple."""
    several = isinstance(bodies, Iterable) and not isinstance(bodies, str | dict)
    items = tuple(bodies) if several else (bodies,)
    for item in items:
        if not isinstance(item, Body):
            raise TypeError(
                f"bodies must be a list of tw.Box and tw.Sphere, not {checks.brief(item)}"
            )
    return items


def _points_of(body: Any) -> Doubles:
    position = body.position
    return position.values if isinstance(position, Series) else np.array([position])


def require_room(body: Body, terrain: Terrain) -> None:
    """Refuses a body that is not in the domain, at its start or at any point of its path."""
    lattice, points = terrain._lattice, _points_of(body)
    if lattice.ndim == 1:
        raise ValueError("bodies need a 2-D terrain; give a flume a few rows of cells")
    if 2 * max(body._half) > max(np.multiply(lattice.counts, lattice.spacing)):
        raise ValueError(f"{body!r} is larger than the terrain, which has {lattice.describe()}")
    cells = np.floor(lattice.in_cells(points[:, :2]))
    on_grid: Any = ((cells >= 0) & (cells < lattice.counts)).all(axis=1)
    columns, rows = np.where(on_grid, cells.T, 0).astype(int)
    beds = np.where(on_grid, terrain.elevation[rows, columns], np.nan)
    for point, bed, is_on_grid in zip(points.tolist(), beds, on_grid, strict=True):
        if np.isnan(bed):
            why = "the bed is NaN there" if is_on_grid else f"it has {lattice.describe()}"
            raise ValueError(f"{body!r} is outside the domain at {tuple(point)}: {why}")
        if len(point) == 3 and point[2] < bed:
            raise ValueError(
                f"{body!r} is under the ground at {tuple(point)}, where the bed is at {bed:g} m; "
                "z is the elevation of its centre, and (x, y) alone sets it afloat or aground"
            )


def place_body(body: Any, placement: Placement) -> _core.Body:
    points, times = _points_of(body), np.zeros(0)
    if isinstance(body.position, Series):
        times = body.position._seconds(placement.start_date)
        speeds = np.linalg.norm(np.diff(points, axis=0), axis=1) / np.diff(times)
        cure = f"it must be {_FASTEST_PATH:g} m/s or less; times are in seconds"
        checks.refuse("the speed along the path", speeds, speeds > _FASTEST_PATH, cure)
    return _core.Body(
        isinstance(body, Box),
        body._half,
        body.density,
        body.friction,
        times.tolist(),
        np.pad(points, [(0, 0), (0, 3 - points.shape[1])]).tolist(),
        points.shape[1] == 3,
        np.radians(body.rotation or _AT_REST).tolist(),
        body.velocity or _AT_REST,
        body.spin or _AT_REST,
    )

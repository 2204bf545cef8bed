"""Solids that float, sink and collide."""

from abc import ABC, abstractmethod
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from thalweg import checks
from thalweg.checks import Triple
from thalweg.scene.colors import as_color
from thalweg.scene.data import SceneData
from thalweg.scene.series import Series

#: In kg/m³: air, and several times the densest metal.
_DENSITIES = (1.225, 1e5)
_THINNEST = 1e-3
#: In m/s and rad/s.
_FASTEST = 1e3


@dataclass(frozen=True, eq=False, repr=False)
class Body(SceneData, ABC):
    """A uniform solid, as it starts.

    `position` is its centre in metres. It is `(x, y, z)`; or `(x, y)`, which sets the body afloat
    or on the ground; or a `Series` of either, a path that it then follows. `density` is in kg/m³,
    and the water's is 1,000.

    `rotation` is a yaw in degrees anticlockwise, or `(roll, pitch, yaw)` about x, y and z in turn.
    `velocity` is in m/s, `spin` in rad/s, and `friction` is Coulomb's coefficient.
    """

    _: KW_ONLY
    rotation: Any = None
    velocity: Any = None
    spin: Any = None
    friction: float = 0.5
    color: Any = None

    def _check(self, position: Any, density: Any) -> None:
        kind = type(self).__name__
        least, most = _DENSITIES
        if not least < checks.number(f"{kind}'s density", density) <= most:
            raise ValueError(
                f"{kind}'s density is {density}; it is in kg/m³, where water is 1000, and must be "
                f"above air's {least} and at most {most:g}"
            )
        rotation = self.rotation
        if checks.is_number(rotation):
            rotation = (0, 0, rotation)
        self._set(
            position=_as_position(f"{kind}'s position", position),
            density=float(density),
            rotation=None if rotation is None else _numbers("rotation", rotation, 3),
            velocity=_as_rate("velocity", self.velocity, 2, 3),
            spin=_as_rate("spin", self.spin, 3),
            friction=checks.number("friction", self.friction, least=0),
            color=None if self.color is None else as_color(self.color),
        )
        if isinstance(position, Series) and (self.velocity or self.spin):
            raise ValueError(f"a {kind} on a path moves as the path does; drop velocity and spin")

    @property
    @abstractmethod
    def volume(self) -> float:
        """In m³."""

    @property
    @abstractmethod
    def _half(self) -> Triple:
        """Half of its extent along each of its own axes."""


@dataclass(frozen=True, eq=False, repr=False)
class Box(Body):
    """A box. `size` is its sides `(x, y, z)` in metres, or one number for a cube.

    `position` is its centre: `(x, y, z)`; `(x, y)`, afloat or aground; or a `Series` of either, as
    a path. `density` is in kg/m³. It also takes `rotation` (a yaw, or roll, pitch and yaw, in
    degrees), `velocity` (m/s), `spin` (rad/s), `friction` and `color`.
    """

    size: Any
    position: Any
    density: float

    def __post_init__(self) -> None:
        size = (self.size,) * 3 if checks.is_number(self.size) else self.size
        sides = _numbers("Box's size", size, 3)
        _require_volume("Box's size", self.size, min(sides))
        self._set(size=sides)
        self._check(self.position, self.density)

    @property
    def volume(self) -> float:
        """In m³."""
        return float(np.prod(self.size))

    @property
    def _half(self) -> Triple:
        x, y, z = self.size
        return x / 2, y / 2, z / 2


@dataclass(frozen=True, eq=False, repr=False)
class Sphere(Body):
    """A ball of `radius` metres. Its other arguments are those of a `Box`."""

    radius: float
    position: Any
    density: float

    def __post_init__(self) -> None:
        self._set(radius=checks.number("Sphere's radius", self.radius))
        _require_volume("Sphere's radius", self.radius, self.radius)
        self._check(self.position, self.density)

    @property
    def volume(self) -> float:
        """In m³."""
        return 4 / 3 * np.pi * self.radius**3

    @property
    def _half(self) -> Triple:
        return self.radius, self.radius, self.radius


def _numbers(name: str, value: Any, *counts: int) -> tuple[float, ...]:
    given = checks.parts(name, value, f"{' or '.join(map(str, counts))} numbers", *counts)
    parts = tuple(checks.number(name, part) for part in given)
    checks.plausible(name, np.array(parts))
    return parts


def _as_rate(name: str, value: Any, *counts: int) -> tuple[float, ...] | None:
    if value is None:
        return None
    parts = (*_numbers(name, value, *counts), 0.0)[:3]
    if max(map(abs, parts)) > _FASTEST:
        raise ValueError(f"{name} is {value}; no part may be beyond {_FASTEST:g}")
    return parts


def _require_volume(name: str, value: Any, thinnest: float) -> None:
    if thinnest < _THINNEST:
        raise ValueError(f"{name} is {value}; a body needs a volume, so give it 1 mm or more")


def _as_position(name: str, position: Any) -> Any:
    if not isinstance(position, Series):
        return _numbers(name, position, 2, 3)
    points = position.values
    if points.shape[1:] not in ((2,), (3,)):
        raise ValueError(f"{name} must be a Series of (x, y) or (x, y, z), not of {points.shape}")
    if position.interpolation != "linear":
        raise ValueError(f"{name} would jump from point to point; use interpolation='linear'")
    checks.refuse(name, points, np.isnan(points), "fill the gap or drop that time")
    checks.plausible(name, points)
    return position

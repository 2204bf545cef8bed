"""What pushes the water, adds to it and takes from it."""

from dataclasses import dataclass

from thalweg.scene.action import Action, Strength


class Forcing(Action):
    """Every forcing takes `where=`, `start=` and `duration=`."""


@dataclass(frozen=True, eq=False, repr=False)
class Force(Forcing):
    """A body force on the water, in m/s²: `(x, y)` in 2-D and a number in 1-D."""

    acceleration: Strength

    def __post_init__(self) -> None:
        super().__post_init__()
        self._check_strength("acceleration", vector=True)


@dataclass(frozen=True, eq=False, repr=False)
class Pressure(Forcing):
    """A pressure on the surface, in Pa. 9,810 Pa holds the level down by a metre."""

    pascals: Strength

    def __post_init__(self) -> None:
        super().__post_init__()
        self._check_strength("pascals")


@dataclass(frozen=True, eq=False, repr=False)
class Rain(Forcing):
    """Rain, in mm/h."""

    mm_per_hour: Strength

    def __post_init__(self) -> None:
        super().__post_init__()
        self._check_strength("mm_per_hour", least=0)


@dataclass(frozen=True, eq=False, repr=False)
class Source(Forcing):
    """A spring, in m³/s (m²/s in 1-D) shared over `where`; a map gives each cell's own rate.

    A negative one is a drain, which takes no more than is there.
    """

    m3_per_s: Strength

    def __post_init__(self) -> None:
        super().__post_init__()
        self._check_strength("m3_per_s")

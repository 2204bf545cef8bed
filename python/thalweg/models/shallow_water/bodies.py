"""Where a model's bodies are, and where they have been."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Any

import numpy as np

from thalweg import _core
from thalweg.checks import Doubles, Triple, read_only
from thalweg.io import body_store
from thalweg.io.drafts import replacing
from thalweg.io.paths import PathLike
from thalweg.scene.bodies import Body
from thalweg.scene.terrain import Terrain

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False)
class BodyState:
    """A `body` at one moment."""

    body: Body
    #: Its row of the core's table.
    _row: tuple[float, ...]

    def _triple(self, columns: slice) -> Triple:
        x, y, z = self._row[columns]
        return x, y, z

    @property
    def position(self) -> Triple:
        """Its centre `(x, y, z)`, in metres."""
        return self._triple(body_store.POSITION)

    @property
    def orientation(self) -> Doubles:
        """A 3 × 3 rotation matrix, whose columns are the body's own axes."""
        return read_only(np.reshape(self._row[body_store.AXES], (3, 3)).T)

    @property
    def rotation(self) -> Triple:
        """The same as `(roll, pitch, yaw)`, in degrees."""
        (xx, xy, _), (yx, yy, _), (zx, zy, zz) = self.orientation.tolist()
        level = math.hypot(xx, yx)
        # On end, roll and yaw are one turn.
        roll, yaw = (
            (math.atan2(zy, zz), math.atan2(yx, xx)) if level > 1e-9 else (0, math.atan2(-xy, yy))
        )
        return math.degrees(roll), math.degrees(math.atan2(-zx, level)), math.degrees(yaw)

    @property
    def velocity(self) -> Triple:
        """In m/s."""
        return self._triple(body_store.VELOCITY)

    @property
    def spin(self) -> Triple:
        """About x, y and z, in rad/s."""
        return self._triple(body_store.SPIN)

    @property
    def displacement(self) -> float:
        """The water that it displaces, in m³."""
        return self._row[body_store.DISPLACEMENT]

    @property
    def has_left(self) -> bool:
        """Whether it has drifted out through an open boundary. It then stays as it was."""
        return bool(self._row[body_store.HAS_LEFT])

    def __repr__(self) -> str:
        place = "({:.6g}, {:.6g}, {:.6g})".format(*self.position)
        return f"<{type(self.body).__name__} {'that left ' * self.has_left}at {place}>"


def body_states(bodies: Sequence[Body], table: Doubles) -> tuple[BodyState, ...]:
    """A row of NaN, as a file has for a body that comes later, ends the list."""
    rows = zip(bodies, table.reshape(-1, body_store.WIDTH).tolist(), strict=False)
    return tuple(BodyState(body, tuple(row)) for body, row in rows if not math.isnan(row[0]))


@dataclass(frozen=True, eq=False)
class Track:
    """One body's `position` in metres and `velocity` in m/s, each `x, y, z`, at each `time`."""

    #: The body's place in `sim.bodies`.
    number: int
    time: Doubles
    position: Doubles
    velocity: Doubles
    start_date: datetime | None
    _terrain: Terrain

    @property
    def speed(self) -> Doubles:
        """The velocity's magnitude, in m/s."""
        speed: Doubles = np.linalg.norm(self.velocity, axis=0)
        return read_only(speed)

    def plot(self, field: str | None = None, ax: "Axes | None" = None) -> "Axes":
        """Draws the track on a map, or "x", "y", "z" or "speed" against time; returns the Axes."""
        return Tracks([self]).plot(field, ax)

    def to_csv(self, path: PathLike) -> None:
        """Writes the track as a table, with units in the header."""
        Tracks([self]).to_csv(path)

    def __repr__(self) -> str:
        return f"<Track of body {self.number}: {len(self.time)} samples>"


class Tracks(tuple[Track, ...]):
    """A snapshot of each body's track."""

    __slots__ = ()

    def plot(self, field: str | None = None, ax: "Axes | None" = None) -> "Axes":
        """Draws the tracks on a map, or "x", "y", "z" or "speed" against time; returns the Axes."""
        from thalweg.plot.bodies import plot_tracks

        return plot_tracks(self._all(), field, ax)

    def to_csv(self, path: PathLike) -> None:
        """Writes the tracks as one table, a body after another, with units in the header."""
        rows = [
            np.vstack([np.full_like(t.time, t.number), t.time, t.position, t.velocity]).T
            for t in self._all()
        ]
        header = "body,time (s),x (m),y (m),z (m),u (m/s),v (m/s),w (m/s)"
        with replacing(path) as draft:
            np.savetxt(draft, np.vstack(rows), "%.17g", ",", header=header, comments="")

    def _all(self) -> "Tracks":
        if not self:
            raise ValueError("this model has no bodies; pass bodies=[tw.Box(...)] to it")
        return self


def tracks_of(model: Any, table: Doubles) -> Tracks:
    """Each ends at the present, or where its body left, though the core may keep fewer steps."""
    rows = table.reshape(-1, _core.track_width)
    rows = rows[np.argsort(rows[:, 0], kind="stable")]
    states, tracks = model.bodies, []
    starts = np.searchsorted(rows[:, 0], np.arange(len(states) + 1))
    for number, state in enumerate(states):
        own = rows[starts[number] : starts[number + 1], 2:]
        if not state.has_left and own[-1, 0] < model.time:
            own = np.vstack([own, [model.time, *state.position, *state.velocity]])
        own = read_only(own.T.copy())
        tracks.append(Track(number, own[0], own[1:4], own[4:], model.start_date, model.terrain))
    return Tracks(tracks)

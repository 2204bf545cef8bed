"""What a model's gauges have recorded."""

import csv
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Any

import numpy as np

from thalweg import checks
from thalweg.checks import Doubles, read_only
from thalweg.io.paths import PathLike, require_folder_for
from thalweg.scene.regions import Line

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_POINT_COLUMNS = 4


@dataclass(frozen=True, eq=False)
class Gauge(ABC):
    """One gauge's record. `time`, in seconds, holds the start and the end of every step."""

    name: str
    time: Doubles
    start_date: datetime | None

    @abstractmethod
    def _columns(self) -> dict[str, Doubles]:
        """Its quantities, each under a heading with the unit."""

    def plot(self, field: str | None = None, ax: "Axes | None" = None) -> "Axes":
        """Draws `field` against time, by default the level or the discharge; returns the Axes."""
        from thalweg.plot import plot_gauges

        return plot_gauges([self], field, ax)

    def to_csv(self, path: PathLike) -> None:
        """Writes the record as a table, with units in the header."""
        _write_table(path, self, self._columns())

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name!r}: {len(self.time)} samples>"


@dataclass(frozen=True, eq=False, repr=False)
class PointGauge(Gauge):
    """One cell's `level` and `depth` in metres, and `velocity` in m/s: `u, v`, or u in 1-D."""

    level: Doubles
    depth: Doubles
    velocity: Doubles

    @property
    def speed(self) -> Doubles:
        """The velocity's magnitude, in m/s."""
        speed: Doubles = np.linalg.norm(np.atleast_2d(self.velocity), axis=0)
        return read_only(speed)

    def _columns(self) -> dict[str, Doubles]:
        parts = zip(("u (m/s)", "v (m/s)"), np.atleast_2d(self.velocity), strict=False)
        return {"level (m)": self.level, "depth (m)": self.depth} | dict(parts)


@dataclass(frozen=True, eq=False, repr=False)
class LineGauge(Gauge):
    """The `discharge` through a line, in m³/s: the mean over the step that ends at each time.

    It is positive to the right, looking from the line's first point to its last.
    """

    discharge: Doubles

    def _columns(self) -> dict[str, Doubles]:
        return {"discharge (m3/s)": self.discharge}


class Gauges(Mapping[str, Any]):
    """A snapshot of every gauge's record, by name."""

    def __init__(
        self, places: Mapping[str, Any], table: Doubles, ndim: int, start_date: datetime | None
    ) -> None:
        lines = sum(isinstance(place, Line) for place in places.values())
        first_line = 1 + _POINT_COLUMNS * (len(places) - lines)
        time, *columns = read_only(table).reshape(-1, first_line + lines).T
        at_points, at_lines = iter(columns[: first_line - 1]), iter(columns[first_line - 1 :])
        self._records: dict[str, Gauge] = {}
        for name, place in places.items():
            if isinstance(place, Line):
                self._records[name] = LineGauge(name, time, start_date, next(at_lines))
            else:
                depth, u, v, level = (next(at_points) for _ in range(_POINT_COLUMNS))
                velocity = u if ndim == 1 else read_only(np.stack([u, v]))
                self._records[name] = PointGauge(name, time, start_date, level, depth, velocity)

    def __getitem__(self, name: str) -> Any:
        if name not in self._records:
            cure = checks.suggest(name, self._records) if self else "pass gauges= to the model"
            raise KeyError(f"there is no gauge {name!r}: {cure}")
        return self._records[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._records)

    def __len__(self) -> int:
        return len(self._records)

    def __repr__(self) -> str:
        return repr(self._records)

    def _all(self) -> list[Gauge]:
        if not self:
            raise ValueError("this model has no gauges; pass gauges={'name': (x, y)} to it")
        return list(self._records.values())

    def plot(self, field: str | None = None, ax: "Axes | None" = None) -> "Axes":
        """Draws `field` against time for each gauge that has it, and returns the Axes.

        It is "level", "depth", "speed" or "discharge"; by default, what the first gauge shows.
        """
        from thalweg.plot import plot_gauges

        return plot_gauges(self._all(), field, ax)

    def to_csv(self, path: PathLike) -> None:
        """Writes all the records as one table, with names and units in the header."""
        gauges = self._all()
        columns = {
            f"{gauge.name} {heading}": values
            for gauge in gauges
            for heading, values in gauge._columns().items()
        }
        _write_table(path, gauges[0], columns)


def _write_table(path: PathLike, clock: Gauge, columns: dict[str, Doubles]) -> None:
    table = {"time (s)": clock.time.tolist()}
    if clock.start_date is not None:
        elapsed = np.round(clock.time * 1e3).astype("timedelta64[ms]")
        table["date"] = (
            (np.datetime64(clock.start_date.replace(tzinfo=None), "ms") + elapsed)
            .astype(str)
            .tolist()
        )
    table |= {heading: values.tolist() for heading, values in columns.items()}
    with require_folder_for(path).open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        # A spreadsheet would run a heading that starts like a formula.
        writer.writerow("'" * (heading[0] in "=+-@\t\r") + heading for heading in table)
        writer.writerows(zip(*table.values(), strict=True))

"""What a run file and an xarray data set say about their grid and their fields."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

import numpy as np

from thalweg.checks import Doubles, Floats, optional_module


@dataclass(frozen=True)
class Quantity:
    label: str
    #: In CF's notation.
    units: str

    @property
    def attributes(self) -> dict[str, str]:
        return {"long_name": self.label, "units": self.units}

    @property
    def caption(self) -> str:
        units = self.units.replace(" s-1", "/s").replace("2", "²").replace("3", "³")
        return self.label if units == "1" else f"{self.label} ({units})"


QUANTITIES = {
    "depth": Quantity("water depth", "m"),
    "level": Quantity("water level", "m"),
    "displaced": Quantity("depth displaced by bodies", "m"),
    "bed": Quantity("bed elevation", "m"),
    "u": Quantity("eastward velocity", "m s-1"),
    "v": Quantity("northward velocity", "m s-1"),
    "velocity": Quantity("velocity", "m s-1"),
    "speed": Quantity("speed", "m s-1"),
    "discharge": Quantity("discharge", "m3 s-1"),
    "max_depth": Quantity("greatest depth", "m"),
    "max_level": Quantity("highest level", "m"),
    "max_speed": Quantity("greatest speed", "m s-1"),
    "max_depth_speed": Quantity("greatest depth times speed", "m2 s-1"),
    "arrival_time": Quantity("arrival time", "s"),
}


def quantity(name: str) -> Quantity:
    """Any name that is not in `QUANTITIES` is a tracer's, whose unit only its user knows."""
    return QUANTITIES.get(name) or Quantity(f"{name} concentration", "1")


@dataclass(frozen=True)
class Coordinates:
    """The axes of a run. `centres` and `spacing` are in the order x, y."""

    centres: tuple[Doubles, ...]
    spacing: tuple[float, ...]
    crs_wkt: str | None
    start_date: datetime | None

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(len(axis) for axis in reversed(self.centres))

    @property
    def dimensions(self) -> tuple[str, ...]:
        """The axes' names, in the order of an array's."""
        return tuple(reversed("xy"[: len(self.centres)]))

    def axis_attributes(self, name: str) -> dict[str, str]:
        if name != "time":
            standard_name = f"projection_{name}_coordinate"
            return {"units": "m", "axis": name.upper(), "standard_name": standard_name}
        units = f"seconds since {self.start_date}" if self.start_date else "s"
        return {"units": units, "axis": "T", "long_name": "time"}

    def field_attributes(self, name: str) -> dict[str, str]:
        return quantity(name).attributes | ({"grid_mapping": "crs"} if self.crs_wkt else {})


def as_dataset(coordinates: Coordinates, time: float, fields: dict[str, Floats]) -> Any:
    """One moment as an `xarray.Dataset`, named as in a run file."""
    xarray = optional_module("xarray", "xarray")
    axes: dict[str, Any] = {"time": ((), time, coordinates.axis_attributes("time"))}
    for name, centres in zip("xy", coordinates.centres, strict=False):
        axes[name] = (name, centres, coordinates.axis_attributes(name))
    if coordinates.crs_wkt:
        axes["crs"] = ((), np.int32(0), {"crs_wkt": coordinates.crs_wkt})
    variables = {
        name: (coordinates.dimensions, values.copy(), coordinates.field_attributes(name))
        for name, values in fields.items()
    }
    dataset = xarray.Dataset(variables, axes, {"Conventions": "CF-1.8"})
    return xarray.decode_cf(dataset, decode_timedelta=False)

"""What a run file and an xarray data set say about their grid and their fields."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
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


#: CF 1.9 is the first to allow the voxels' unsigned bytes.
GLOBAL_ATTRIBUTES = {
    "Conventions": "CF-1.9",
    "title": "A thalweg run",
    "history": "written by thalweg",
}


@lru_cache(maxsize=16)
def grid_mapping(wkt: str) -> dict[str, Any]:
    """The attributes of a CRS's variable (CF 5.6 and appendix F)."""
    import pyproj

    # pyproj warns of a parameter that CF has no name for, which the WKT still holds.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        said = pyproj.CRS.from_wkt(wkt).to_cf()
    if said.get("grid_mapping_name") == "polar_stereographic" and "standard_parallel" in said:
        # CF requires the pole, which pyproj leaves out.
        said.setdefault("latitude_of_projection_origin", 90.0 * np.sign(said["standard_parallel"]))
    if "azimuth_of_central_line" in said:  # the IOOS checker wants it under this name too
        said["azimuth"] = said["azimuth_of_central_line"]
    return said | {"crs_wkt": wkt, "long_name": "coordinate reference system"}


@dataclass(frozen=True)
class Coordinates:
    """A run's axes and labels. `centres` and `spacing` are in the order x, y, z."""

    centres: tuple[Doubles, ...]
    spacing: tuple[float, ...]
    crs_wkt: str | None
    #: In UTC, which CF takes a date without a zone to be.
    start_date: datetime | None
    #: What the clock counts: "s", "ticks" or "drops".
    time_unit: str
    #: Of each field that may be stored.
    quantities: Mapping[str, Quantity]

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(len(axis) for axis in reversed(self.centres))

    @property
    def dimensions(self) -> tuple[str, ...]:
        """The axes' names, in the order of an array's."""
        return tuple(reversed("xyz"[: len(self.centres)]))

    def axis_attributes(self, name: str) -> dict[str, str]:
        if name == "z":
            return {"units": "m", "axis": "Z", "long_name": "elevation", "positive": "up"}
        if name == "time" and self.time_unit != "s":
            return {"units": "1", "long_name": self.time_unit.removesuffix("s")}
        if name != "time":
            standard_name = f"projection_{name}_coordinate"
            return {"units": "m", "axis": name.upper(), "standard_name": standard_name}
        if self.start_date is None:  # CF's axis T needs a date to count from
            return {"units": "s", "long_name": "time"}
        return {
            "units": f"seconds since {self.start_date}",
            "calendar": "proleptic_gregorian",
            "axis": "T",
            "standard_name": "time",
            "long_name": "time",
        }

    def field_attributes(self, name: str) -> dict[str, str]:
        # As a coordinate, the crs stays with a field that xarray takes out of its data set.
        placed = {"grid_mapping": "crs", "coordinates": "crs"} if self.crs_wkt else {}
        return self.quantities[name].attributes | placed


def as_dataset(coordinates: Coordinates, time: float, fields: dict[str, Floats]) -> Any:
    """One moment as an `xarray.Dataset`, named as in a run file."""
    xarray = optional_module("xarray", "xarray")
    axes: dict[str, Any] = {"time": ((), time, coordinates.axis_attributes("time"))}
    for name, centres in zip("xyz", coordinates.centres, strict=False):
        axes[name] = (name, centres, coordinates.axis_attributes(name))
    if coordinates.crs_wkt:
        axes["crs"] = ((), np.int32(0), dict(grid_mapping(coordinates.crs_wkt)))
    variables = {
        name: (coordinates.dimensions, values.copy(), coordinates.field_attributes(name))
        for name, values in fields.items()
    }
    dataset = xarray.Dataset(variables, axes, dict(GLOBAL_ATTRIBUTES))
    return xarray.decode_cf(dataset, decode_timedelta=False)

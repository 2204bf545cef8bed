"""One band of an open raster, whatever its format."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from thalweg.checks import Doubles
from thalweg.io import projections
from thalweg.io.rasters.grid import Grid
from thalweg.machine import require_memory

#: The PNG text entry that holds the heights of black and of white.
HEIGHT_RANGE_TAG = "height_range"


def valid_range(said: Mapping[str, Any]) -> tuple[float, float]:
    """CF's limits on the stored numbers, beyond which they are gaps."""
    both = numbers_in(said.get("valid_range", ""))
    lows, highs = numbers_in(said.get("valid_min", "")), numbers_in(said.get("valid_max", ""))
    low, high = both if len(both) == 2 else (-math.inf, math.inf)
    return max([low, *lows]), min([high, *highs])


def numbers_in(attribute: Any) -> list[float]:
    """GDAL keeps netCDF's attributes as text, such as "{-500,9000}"."""
    if isinstance(attribute, str):
        attribute = re.findall(r"-?\d+\.?\d*(?:[eE][-+]?\d+)?", attribute)
    return [float(each) for each in np.ravel(attribute)]


@dataclass(frozen=True)
class Source:
    path: Path
    #: Without `placed`, only its shape means anything, and row 0 is the top of a picture.
    grid: Grid
    #: The stored numbers in a slice of rows and a slice of columns, with NaN for nodata.
    fetch: Callable[[slice, slice], Doubles]
    dtype: np.dtype[Any]
    placed: bool = True
    #: The stored number for white, if this is a picture, whose numbers are shades.
    white: int | None = None
    #: The scale and offset that turn stored numbers into values, if the file has them.
    scaling: tuple[float, float] | None = None
    units: str = ""
    #: The unit that the file as a whole gives for heights, which the band's own overrules.
    vertical_units: str = ""
    #: Which way the values count, if their labels say: `stated.UP`, `DOWN` or `UNSURE`.
    direction: str | None = None
    #: The metres in one unit of x and y, if the axes say so themselves.
    axis_unit: float | None = None
    #: Whether the axes are called longitude and latitude.
    in_degrees: bool = False
    has_nodata: bool = False
    has_palette: bool = False

    @property
    def columns_round_globe(self) -> int | None:
        """After how many columns the raster meets itself, if it does."""
        grid = self.grid
        if grid.crs is None or not grid.crs.is_geographic or grid.is_rotated:
            return None
        count = 360 / grid.spacing[0]
        return (
            round(count)
            if abs(count - round(count)) < 0.01 and count < grid.shape[1] + 0.5
            else None
        )

    def in_units_of(self, crs: Any) -> tuple["Source", float]:
        """The same in `crs`, or in metres for None; and what its x and y were multiplied by."""
        factor = 1.0
        if self.axis_unit and not (crs and crs.is_geographic):
            factor = self.axis_unit / (crs.units_factor[1] if crs else 1)
        # "Feet" under a system in US survey feet are that system's feet.
        factor = 1.0 if math.isclose(factor, 1, rel_tol=1e-5) else factor
        return replace(self, grid=self.grid.scaled(factor, crs)), factor

    def implied_crs(self) -> Any:
        """Its own system, or WGS 84 for longitudes and latitudes that come without one."""
        west, south, east, north = self.grid.bounds
        cell = max(self.grid.spacing)
        # GDAL calls the axes of any netCDF grid with no system longitude and latitude.
        on_globe = max(-south, north) <= 90 + cell and max(-west, east) <= 540 and cell <= 5
        if self.grid.crs is None and self.in_degrees and on_globe:
            return projections.parse_crs(projections.WGS84)
        return self.grid.crs

    def read(self, rows: range, columns: range) -> Doubles:
        """A window of values. On a raster that circles the globe, `columns` may pass its ends."""
        what = f"reading {len(rows):,} × {len(columns):,} cells of {self.path}"
        # The stored numbers, their mask, the values and a caller's copy.
        require_memory(f"{what} (pass cell_size= or bounds=)", 25.0 * len(rows) * len(columns))
        period = self.columns_round_globe or self.grid.shape[1]
        pieces, column = [], columns.start
        while column < columns.stop:
            first = column % period
            count = min(columns.stop - column, period - first)
            pieces.append(self.fetch(slice(rows.start, rows.stop), slice(first, first + count)))
            column += count
        values = pieces[0] if len(pieces) == 1 else np.hstack(pieces)
        return values * self.scaling[0] + self.scaling[1] if self.scaling else values

    def without(self, nodata: float) -> "Source":
        """The same, with NaN for one more stored number."""

        def fetch(rows: slice, columns: slice) -> Doubles:
            values = self.fetch(rows, columns)
            # Float32's extremes are printed with six digits or more, depending on the program.
            slack = 1e-5 if abs(nodata) > 1e30 else 1e-7 * (self.dtype == np.float32)
            values[np.isclose(values, nodata, rtol=slack, atol=0)] = np.nan
            return values

        return replace(self, fetch=fetch, has_nodata=True)

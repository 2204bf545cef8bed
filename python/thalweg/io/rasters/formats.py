"""Opens a raster of any format as a `Source`."""

import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import rasterio
from rasterio.enums import ColorInterp
from rasterio.errors import NotGeoreferencedWarning, RasterioError
from rasterio.windows import Window

from thalweg import checks
from thalweg.checks import Doubles
from thalweg.io.paths import PathLike, require_file
from thalweg.io.rasters.ascii_grid import is_ascii_grid, proofread
from thalweg.io.rasters.grid import Grid
from thalweg.io.rasters.raw import RAW_TYPES, read_raw
from thalweg.io.rasters.source import HEIGHT_RANGE_TAG, Source
from thalweg.io.rasters.xyz import read_xyz

_PICTURE_DRIVERS = ("PNG", "JPEG", "BMP", "GIF", "PNM", "WEBP")
_TABLES = (".xyz", ".csv", ".tsv")


@contextmanager
def gdal() -> Iterator[None]:
    """GDAL with full precision, vertical units, and no warning for a grid at the origin."""
    settings = {"AAIGRID_DATATYPE": "Float64", "GTIFF_REPORT_COMPD_CS": "YES"}
    with warnings.catch_warnings(), rasterio.Env(**settings):
        warnings.simplefilter("ignore", NotGeoreferencedWarning)
        yield


def _band_number(path: Path, dataset: Any, band: int | None) -> int:
    if band is not None:
        if checks.count("band", band, least=1) > dataset.count:
            raise ValueError(f"band is {band}, but {path} has {dataset.count}")
        return int(band)
    if dataset.count == 0:
        raise ValueError(f"{path} holds several rasters or none; export one as a GeoTIFF")
    if dataset.count - (ColorInterp.alpha in dataset.colorinterp) > 1:
        kind = "is a colour picture" if ColorInterp.red in dataset.colorinterp else "is a stack"
        raise ValueError(
            f"{path} {kind} of {dataset.count} bands; if one of them holds the values, pass band=1 "
            "or its number"
        )
    return 1


def _from_dataset(path: Path, dataset: Any, band: int | None) -> Source:
    number = _band_number(path, dataset, band)
    if dataset.dtypes[number - 1].startswith("complex"):
        raise ValueError(f"{path} holds complex numbers; export real ones")
    if dataset.transform.is_degenerate or not np.isfinite(dataset.transform[:6]).all():
        raise ValueError(f"{path} has cells of no size; mend its georeferencing")

    def fetch(rows: slice, columns: slice) -> Doubles:
        try:
            stored = dataset.read(number, window=Window.from_slices(rows, columns), masked=True)
        except RasterioError as error:
            cause = error.__cause__ or error
            raise ValueError(f"{path} is truncated or damaged: {cause}") from error
        return checks.array(str(path), stored)

    dtype = np.dtype(dataset.dtypes[number - 1])
    placed = not dataset.transform.is_identity or bool(dataset.crs)
    shades = dtype.kind == "u" and (dataset.driver in _PICTURE_DRIVERS or not placed)
    bits = dataset.tags(number, "IMAGE_STRUCTURE").get("NBITS", 8 * dtype.itemsize)
    white = 2 ** int(bits) - 1 if shades else None
    scaling = dataset.scales[number - 1], dataset.offsets[number - 1]
    text = dataset.tags().get(HEIGHT_RANGE_TAG)
    if white and text:
        low, high = map(float, text.split())
        scaling = (high - low) / white, low
    return Source(
        path,
        Grid(dataset.shape, dataset.transform, dataset.crs or None),
        fetch,
        dtype,
        placed=placed,
        white=white,
        scaling=None if scaling == (1, 0) and not text else scaling,
        units=dataset.units[number - 1] or "",
        has_nodata=dataset.nodatavals[number - 1] is not None,
        has_palette=dataset.colorinterp[number - 1] == ColorInterp.palette,
    )


def _open(path: Path, band: int | None, resources: ExitStack) -> Source:
    if is_ascii_grid(path):
        copy = resources.enter_context(proofread(path))
        dataset = resources.enter_context(rasterio.open(copy.path, driver="AAIGrid"))
        source = replace(_from_dataset(path, dataset, band), placed=True)
        if not dataset.crs and copy.path.with_suffix(".prj").exists():
            raise ValueError(f"the .prj file of {path} cannot be read; remove it and pass crs=")
        return replace(source, dtype=np.dtype(np.int64)) if copy.whole_numbers else source
    if not path.name.lower().removesuffix(".gz").endswith(_TABLES):
        gzipped = path.suffix.lower() == ".gz"
        dataset = rasterio.open(f"/vsigzip/{path.absolute()}" if gzipped else path.absolute())
        if resources.enter_context(dataset).driver != "XYZ":
            return _from_dataset(path, dataset, band)
    return read_xyz(path)


@contextmanager
def open_raster(
    path: PathLike,
    band: int | None,
    nodata: float | None,
    shape: Any = None,
    byte_order: str | None = None,
) -> Iterator[Source]:
    path = require_file(path)
    if nodata is not None and not checks.is_number(nodata):
        raise TypeError(f"nodata must be a number, not {checks.brief(nodata)}")
    with gdal(), ExitStack() as resources:
        if path.suffix.lower() in RAW_TYPES and not path.with_suffix(".hdr").exists():
            source = read_raw(path, shape, byte_order)
        elif shape is not None or byte_order is not None:
            raise ValueError(f"shape and byte_order are for RAW heightmaps; omit them for {path}")
        else:
            try:
                source = _open(path, band, resources)
            except RasterioError as error:
                hint = "; an SRTM tile needs its full size and a name like N44W072.hgt"
                raise ValueError(
                    f"{path} is damaged, or not a raster that GDAL reads ({error})"
                    + hint * (path.suffix.lower() == ".hgt")
                ) from error
        yield source if nodata is None else source.without(nodata)

"""Terrain files as users have them, against GDAL's reading of each."""

import json

import numpy as np
import pytest
from rasterio.warp import transform

import thalweg as tw

pytestmark = pytest.mark.slow

HEIGHTMAPS = ["real/alps-montblanc.png", "derived/montblanc_513.r16"]
IN_DEGREES = {
    "real/N44W072.hgt": None,
    "real/MO01.xyz": "EPSG:4326",
    "real/srtmgl3_colorado.asc": "EPSG:4326",
}
GLOBE = "real/etopo1_1deg.tif"


@pytest.fixture(scope="module")
def folder(reference):
    return reference / "dem_formats"


@pytest.fixture(scope="module")
def expected(folder):
    return json.loads((folder / "expected.json").read_text())["files"]


def centre(entry, row, column):
    x0, dx, _, y0, _, dy = entry["transform"]
    return x0 + (column + 0.5) * dx, y0 + (row + 0.5) * dy


def assert_statistics(terrain, entry, name):
    bed = terrain.elevation
    assert list(bed.shape) == entry["shape"], name
    assert np.isnan(bed).sum() == entry["nodata_count"], name
    found = np.nanmin(bed), np.nanmax(bed), np.nanmean(bed)
    assert found == pytest.approx((entry["min"], entry["max"], entry["mean"]), rel=2e-7), name


def assert_in_place(terrain, entry, name):
    assert_statistics(terrain, entry, name)
    for row, column, value in entry["samples"]:
        x, y = centre(entry, row, column)
        ((j, i),) = np.argwhere(terrain.mask((x, y)))
        assert (terrain.x[i], terrain.y[j]) == pytest.approx((x, y), rel=0, abs=1e-6), name
        height = np.nan if value is None else value
        assert terrain.elevation[j, i] == pytest.approx(height, rel=2e-7, nan_ok=True), name


def test_every_file_in_metres_has_gdals_values_in_place(folder, expected):
    names = expected.keys() - {*HEIGHTMAPS, *IN_DEGREES, GLOBE}
    assert len(names) >= 23
    for name in sorted(names):
        terrain = tw.Terrain.read(folder / name)
        assert_in_place(terrain, expected[name], name)
        code = terrain.crs and f"EPSG:{terrain.crs.to_epsg()}"
        assert code == expected[name]["crs"], name


@pytest.mark.parametrize("name", HEIGHTMAPS)
def test_heightmaps(folder, expected, name):
    with pytest.raises(ValueError, match="cell_size=.*height_range="):
        tw.Terrain.read(folder / name)
    terrain = tw.Terrain.read(folder / name, cell_size=92.7, height_range=(0, 65535))
    assert_statistics(terrain, expected[name], name)
    for row, column, value in expected[name]["samples"]:
        assert terrain.elevation[-1 - row, column] == value


@pytest.mark.parametrize("name", [name for name, crs in IN_DEGREES.items() if crs])
def test_degrees_without_a_crs(folder, expected, name):
    with pytest.raises(ValueError, match="looks like degrees.*crs='EPSG:4326'"):
        tw.Terrain.read(folder / name)
    assert_in_place(tw.Terrain.read(folder / name, crs="local"), expected[name], name)


@pytest.mark.parametrize(("name", "crs"), IN_DEGREES.items())
def test_degrees_become_metres(folder, expected, name, crs):
    entry = expected[name]
    with pytest.warns(UserWarning, match="reprojected") as told:
        terrain = tw.Terrain.read(folder / name, crs=crs)
    assert len(told) == 1
    assert np.isfinite(terrain.elevation).all()
    assert terrain.elevation.size == pytest.approx(np.prod(entry["shape"]), rel=0.03)
    relief = entry["max"] - entry["min"]
    assert terrain.elevation.mean() == pytest.approx(entry["mean"], abs=0.005 * relief)
    for row, column, value in entry["samples"][1:4]:
        lon, lat = centre(entry, row, column)
        near = (lon - 1e-3, lat - 1e-3, lon + 1e-3, lat + 1e-3)
        with pytest.warns(UserWarning, match="reprojected"):
            fine = tw.Terrain.read(folder / name, 0.5, near, crs)
        (x,), (y,) = transform("EPSG:4326", fine.crs, [lon], [lat])
        assert fine.elevation[fine.mask((x, y))] == pytest.approx(value, abs=0.2)


def test_the_globe_needs_bounds(folder, expected):
    with pytest.raises(ValueError, match="too large.*bounds="):
        tw.Terrain.read(folder / GLOBE)
    for row, column, value in expected[GLOBE]["samples"][1:4]:
        lon, lat = centre(expected[GLOBE], row, column)
        with pytest.warns(UserWarning, match="reprojected"):
            terrain = tw.Terrain.read(folder / GLOBE, 500, (lon - 1, lat - 1, lon + 1, lat + 1))
        found = terrain.elevation[terrain.mask(terrain.from_lonlat(lon, lat))]
        assert found == pytest.approx(value, abs=5)

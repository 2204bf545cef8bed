"""A Terrain from an xarray DataArray, as rioxarray, netCDF files and run files give them."""

import pickle

import numpy as np
import pytest
import rasterio
import rioxarray
import xarray as xr
from rasterio.transform import Affine

import thalweg as tw
from support.scenes import coast, hills

HEIGHTS = hills((6, 9)).elevation
X, Y = 500_005 + 10.0 * np.arange(9), 4_000_010 + 20.0 * np.arange(6)


def labelled(x=X, y=Y):
    return xr.DataArray(HEIGHTS, {"y": y, "x": x})


def geotiff(folder, transform, crs, values=HEIGHTS, nodata=None):
    path = folder / "dem.tif"
    with rasterio.open(path, "w", "GTiff", 9, 6, 1, crs, transform, values.dtype, nodata) as file:
        file.write(values, 1)
    return path


@pytest.mark.parametrize("masked", [False, True])
def test_rioxarray_gives_what_the_file_gives(tmp_path, masked):
    values = np.int16(100 * HEIGHTS)
    values[0, 0] = -32768
    path = geotiff(tmp_path, Affine(0.3, 0, 5e5, 0, -0.7, 4e6), "EPSG:32617", values, -32768)
    with rioxarray.open_rasterio(path, masked=masked) as array:
        terrain = tw.Terrain(array)
    assert terrain.cell_size == (0.3, 0.7)
    assert np.isnan(terrain.elevation[-1, 0])
    assert terrain == tw.Terrain.read(path) == pickle.loads(pickle.dumps(terrain))


@pytest.mark.parametrize(
    ("transform", "crs", "note"),
    [
        (Affine(0.001, 0, -84, 0, -0.001, 36), "EPSG:4326", "reprojected"),
        (Affine(30, 0, 2e6, 0, -30, 6e5), "EPSG:2264", "converted"),
    ],
)
def test_degrees_and_feet_become_metres_as_in_a_file(tmp_path, transform, crs, note):
    path = geotiff(tmp_path, transform, crs)
    with pytest.warns(UserWarning, match=note):
        expected = tw.Terrain.read(path)
    with rioxarray.open_rasterio(path) as array, pytest.warns(UserWarning, match=note):
        terrain = tw.Terrain(array)
    assert terrain.crs == expected.crs
    assert terrain.origin == pytest.approx(expected.origin, abs=1e-6)
    np.testing.assert_allclose(terrain.elevation, expected.elevation, atol=1e-9)


def test_longitudes_and_latitudes_are_known_by_name():
    lon, lat = np.float32(10 + np.arange(9) / 120), np.float32(60 + np.arange(6) / 120)
    with pytest.warns(UserWarning, match="EPSG:4326"):
        terrain = tw.Terrain(xr.DataArray(HEIGHTS, {"lat": lat, "lon": lon}))
    assert terrain.mask(terrain.from_lonlat(10.03, 60.02)).sum() == 1
    assert terrain.cell_size[0] == pytest.approx(np.sqrt(465 * 928), rel=0.01)


@pytest.mark.parametrize("scene", [coast, tw.examples.dam_break, tw.examples.thacker_bowl])
def test_the_bed_of_a_run_comes_back_in_its_place(tmp_path, scene):
    sim = scene()
    sim.save(tmp_path / "run.vtkhdf")
    assert tw.Terrain(sim.to_xarray().bed) == sim.terrain
    with xr.open_dataset(tmp_path / "run.vtkhdf") as run:
        assert tw.Terrain(run.bed) == sim.terrain._replace(elevation=np.float32(sim.bed))
        assert tw.Terrain(run.level).origin == sim.terrain.origin


def test_the_order_and_direction_of_the_axes_do_not_matter():
    expected = tw.Terrain(HEIGHTS, (10, 20), (500_000, 4_000_000), "EPSG:32617")
    array = labelled()
    in_km = labelled(*((name, at / 1000, {"units": "km"}) for name, at in (("x", X), ("y", Y))))
    for form in (array, array.T, array[::-1], array[:, ::-1].T, array.expand_dims("time"), in_km):
        assert tw.Terrain(form, crs="EPSG:32617") == expected


def test_it_is_a_plain_array_without_coordinates_or_with_a_cell_size():
    assert tw.Terrain(xr.DataArray(HEIGHTS)) == tw.Terrain(HEIGHTS)
    assert tw.Terrain(labelled(), cell_size=1.0) == tw.Terrain(HEIGHTS)
    assert tw.Terrain(labelled()[::-1], 5, north_up=True) == tw.Terrain(HEIGHTS, 5)


def test_what_would_be_lost_in_silence_is_a_warning():
    with pytest.warns(UserWarning, match=r"manning .* sortby\('y'\)"):
        tw.ShallowWater(tw.Terrain(labelled()), manning=abs(labelled()[::-1]))
    with pytest.warns(UserWarning, match="decode_coords"):
        tw.Terrain(labelled().assign_attrs(grid_mapping="crs"))


@pytest.mark.parametrize(
    ("array", "cause"),
    [
        (labelled(x=np.arange(9) ** 2), "'x' is not evenly spaced"),
        (labelled(y=np.zeros(6)), "'y' is not evenly spaced"),
        (labelled()[:1], "one cell along 'y'"),
        (labelled().expand_dims(time=3), r"isel\(time=-1\)"),
        (labelled(X / 1e5, Y / 1e5), "looks like degrees"),
        (xr.DataArray(HEIGHTS, {"xc": (("y", "x"), HEIGHTS)}, ("y", "x")), "rotated or curved"),
    ],
)
def test_a_grid_that_cannot_be_placed_is_refused(array, cause):
    with pytest.raises(ValueError, match=cause):
        tw.Terrain(array)

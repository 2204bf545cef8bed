"""Run files follow the version of the CF conventions that they claim."""

import netCDF4
import numpy as np
import pytest
import rasterio
import xarray as xr
from compliance_checker.suite import CheckSuite

import thalweg as tw
from support import full_scenes

CRSES = {
    "EPSG:32633": "transverse_mercator",
    "EPSG:27700": "transverse_mercator",
    "EPSG:2154": "lambert_conformal_conic",
    "EPSG:5070": "albers_conical_equal_area",
    "EPSG:3035": "lambert_azimuthal_equal_area",
    "EPSG:2056": "oblique_mercator",
    "EPSG:3413": "polar_stereographic",
    "EPSG:3031": "polar_stereographic",
    "EPSG:32633+5773": "transverse_mercator",
}
#: The checker asks this of any dimension named "time", and then asks for a date to count from.
NO_DATE = {"Coordinate variable 'time' should have standard_name='time', found: 'None'"}
#: This check raises KeyError for any file with two groups, unless each has its own "time".
BROKEN_CHECK = "check_invalid_same_named_dimension_across_groups"


def dimensions_under(group):
    return {
        name
        for child in group.groups.values()
        for name in (*child.dimensions, *dimensions_under(child))
    }


def complaints(path):
    """The IOOS checker's errors, warnings and advice."""
    suite = CheckSuite()
    suite.load_all_available_checkers()
    with netCDF4.Dataset(path) as data:
        checker = data.Conventions.replace("CF-", "cf:")
        results, crashes = suite.run_all(data, [checker])[checker]
        # CF 2.7.1, which the broken check stands for.
        assert not dimensions_under(data) & set(data.dimensions)
    assert results and set(crashes) <= {BROKEN_CHECK}
    failed = [result for result in results if result.value[0] != result.value[1]]
    return {message for result in failed for message in result.msgs or [result.name]}


def tank(crs=None, shape=(5, 6), **options):
    origin = (500000, 5400000) if len(shape) == 2 else 0
    return tw.ShallowWater(tw.Terrain(np.zeros(shape), 10, origin, crs), depth=1, **options)


@pytest.mark.parametrize("crs", [full_scenes.CRS, None])
@pytest.mark.parametrize("name", full_scenes.SCENES)
def test_each_models_run_file_lacks_at_most_a_date(tmp_path, monkeypatch, name, crs):
    monkeypatch.setattr(full_scenes, "CRS", crs)
    full_scenes.write_run(name, tmp_path / "run.nc")
    assert complaints(tmp_path / "run.nc") == (set() if name == "shallow-water" else NO_DATE)


@pytest.mark.parametrize("crs", ["EPSG:32633", None])
@pytest.mark.parametrize("start", ["2021-03-04", "2021-03-04T05:06:07.5+10:00"])
@pytest.mark.parametrize("model", [tw.ShallowWater, tw.PipeErosion])
def test_a_dated_run_file_passes_the_checker(tmp_path, model, start, crs):
    model(tank(crs).terrain, depth=1, start_date=start).run(2, tmp_path / "run.nc", 1)
    assert complaints(tmp_path / "run.nc") == set()
    said = xr.load_dataset(tmp_path / "run.nc", engine="h5netcdf", decode_cf=False).time.attrs
    assert (said["standard_name"], said["axis"]) == ("time", "T")


@pytest.mark.parametrize("start", ["2021-03-04", None])
@pytest.mark.parametrize(("crs", "shape"), [(None, (6,)), (None, (5, 6)), ("EPSG:32633", (5, 6))])
def test_a_plain_run_file_lacks_at_most_a_date(tmp_path, crs, shape, start):
    tank(crs, shape, start_date=start).run(2, tmp_path / "run.nc", 1)
    assert complaints(tmp_path / "run.nc") == (set() if start else NO_DATE)


@pytest.mark.parametrize("crs", CRSES)
def test_the_grid_mapping_is_named_and_gdal_still_finds_the_crs(tmp_path, crs):
    (sim := tank(crs, start_date="2021-03-04")).save(path := tmp_path / "run.nc")
    assert complaints(path) == set()
    assert xr.load_dataset(path, engine="h5netcdf").crs.grid_mapping_name == CRSES[crs]
    with rasterio.open(f'NETCDF:"{path}":depth') as raster:
        assert raster.crs == sim.terrain.crs


def test_a_projection_that_cf_cannot_name_keeps_its_wkt(tmp_path):
    (sim := tank("EPSG:28992")).save(path := tmp_path / "run.nc")
    said = xr.load_dataset(path, engine="h5netcdf").crs.attrs
    assert "grid_mapping_name" not in said
    assert rasterio.CRS.from_wkt(said["crs_wkt"]) == sim.terrain.crs


def test_seconds_without_a_date_are_not_a_time_axis():
    """CF 4.4: axis T counts "since" a date."""
    assert "axis" not in tank().to_xarray().time.attrs

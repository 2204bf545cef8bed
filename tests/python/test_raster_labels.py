"""What a raster says of its place and its units is heeded. All data here are invented.

"CF" is the CF Conventions, version 1.8.
"""

import gzip
import re
from pathlib import Path

import h5py
import numpy as np
import pytest
import rasterio.shutil
import rasterio.warp
import xarray as xr
from pytest import approx
from rasterio.enums import ColorInterp
from rasterio.transform import Affine

import thalweg as tw
from support import agencies

pytestmark = pytest.mark.filterwarnings("ignore")
X, Y = 500005 + 10.0 * np.arange(6), 5400005 + 10.0 * np.arange(5)
GROUND = 10 + np.add.outer(10.0 * np.arange(5), np.arange(6))  # row 0 in the south
UTM = {"crs_wkt": rasterio.crs.CRS.from_epsg(32633).to_wkt()}
NORTH_UP = Affine(10, 0, 500000, 0, -10, 5400050)


@pytest.fixture(autouse=True)
def in_tmp_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def text(*lines, name):
    Path(name).write_text("\n".join(lines) + "\n")
    return name


def netcdf(z=GROUND, x=X, y=Y, units=("m", "m"), crs=UTM, edit=lambda data: data, **said):
    axes = {}
    for name, at, unit in zip("xy", (x, y), units, strict=True):
        kind = {"standard_name": f"projection_{name}_coordinate"} if crs else {}
        axes[name] = name, at, {"units": unit, "axis": name.upper()} | kind if unit else {}
    data = xr.Dataset({"z": (("y", "x"), z, {"units": "m"} | said)}, axes)
    if crs:
        data["crs"], data.z.attrs["grid_mapping"] = ((), np.int32(0), crs), "crs"
    edit(data).assign_attrs(Conventions="CF-1.8").to_netcdf("ground.nc", engine="h5netcdf")
    return "ground.nc"


def by_xarray(path):
    return tw.Terrain(xr.load_dataset(path, engine="h5netcdf", decode_coords="all").z)


either_way = pytest.mark.parametrize("read", [tw.Terrain.read, by_xarray], ids=["file", "xarray"])


def geotiff(shape=(5, 6), transform=NORTH_UP, crs="EPSG:32633", count=1, **more):
    layout = {"height": shape[0], "width": shape[1], "count": count, "dtype": "float32"}
    return rasterio.open("a.tif", "w", "GTiff", crs=crs, transform=transform, **layout, **more)


def test_float32_coordinates_place_a_netcdf():
    """Coordinates may be of any numeric type (CF 1.2), and float32 rounds a northing to 0.5 m."""
    x, y = (np.float32(start + 2.3 * np.arange(30)) for start in (500000.3, 5400000.3))
    terrain = tw.Terrain.read(netcdf(z := np.add.outer(np.arange(30.0), np.zeros(30)), x, y))
    assert terrain.cell_size == approx((2.3, 2.3), rel=0.01)
    assert terrain.y == approx(y, abs=0.5) and terrain.elevation == approx(z)


def test_a_north_first_netcdf_is_the_right_way_up():
    """A coordinate may rise or fall (CF 1.2). These have no attributes, as xarray leaves them."""
    path = netcdf(GROUND[::-1], y=Y[::-1], units=("", ""), crs=None)
    assert tw.Terrain.read(path, cell_size=10).elevation == approx(GROUND)


def test_a_netcdf_stored_as_x_by_y_is_read():
    """Dimensions may come in any order (CF 2.4)."""
    terrain = tw.Terrain.read(netcdf(edit=lambda data: data.transpose("x", "y")))
    assert terrain.y == approx(Y, abs=0.01) and terrain.elevation == approx(GROUND)


def test_a_one_column_netcdf_is_not_given_metre_cells():
    """The coordinates give the spacing (CF 5); with one x, the width is unknown."""
    with pytest.raises(ValueError, match="one cell along 'x'"):
        tw.Terrain.read(netcdf(GROUND[:, :1], X[:1]))


@either_way
@pytest.mark.parametrize(("unit", "metres"), [("kilometers", 1000), ("feet", 0.3048)])
def test_the_units_of_axes_are_heeded(read, unit, metres):
    """Projection coordinates are in their own `units`, any length of UDUNITS (CF 3.1 and 5.6)."""
    terrain = read(netcdf(x=X / metres, y=Y / metres, units=(unit, unit)))
    assert terrain.x == approx(X, abs=0.01) and terrain.y == approx(Y, abs=0.01)


@either_way
def test_degree_east_is_a_longitude(read):
    """The units alone mark longitude and latitude, in six spellings each (CF 4.1 and 4.2)."""
    x, y = 10 + np.arange(6) / 2, np.arange(5) / 2 - 1
    terrain = read(netcdf(x=x, y=y, units=("degree_east", "degree_north"), crs=None))
    assert terrain.cell_size == approx((55500, 55500), rel=0.01)


def test_a_grid_mapping_needs_no_wkt():
    """The mapping's name and parameters define the system; crs_wkt is optional (CF 5.6)."""
    crs = {
        "grid_mapping_name": "transverse_mercator",
        "longitude_of_central_meridian": 15.0,
        "latitude_of_projection_origin": 0.0,
        "scale_factor_at_central_meridian": 0.9996,
        "false_easting": 5e5,
        "false_northing": 0.0,
        "semi_major_axis": 6378137.0,
        "inverse_flattening": 298.257223563,
    }
    assert by_xarray(netcdf(crs=crs)).from_lonlat(15, 0) == approx((500000, 0), abs=1)


@either_way
def test_depths_lie_below_the_datum(read):
    """Both positive="down" and this standard name count downward (CF 4.3; standard name table)."""
    path = netcdf(positive="down", standard_name="sea_floor_depth_below_geoid")
    assert read(path).elevation == approx(-GROUND)


def test_values_outside_valid_range_are_gaps():
    """They are missing data (CF 2.5.1), and xarray leaves them in."""
    terrain = by_xarray(netcdf(np.where(GROUND == 22, -999, GROUND), valid_range=[-500.0, 9000.0]))
    assert (np.isnan(terrain.elevation) == (GROUND == 22)).all()


def test_the_heights_are_found_among_several_variables():
    """A standard name says what a variable holds (CF 3.3), and only one here is a height."""
    soundings = ("y", "x"), np.ones((5, 6)), {"units": "1", "grid_mapping": "crs"}
    path = netcdf(standard_name="surface_altitude", edit=lambda data: data.assign(n=soundings))
    assert tw.Terrain.read(path).elevation == approx(GROUND)


def test_an_alpha_band_marks_gaps():
    """Alpha 0 is no data (TIFF 6.0, ExtraSamples), as `gdalwarp -dstalpha` writes for any type."""
    with geotiff(count=2) as file:
        file.colorinterp = ColorInterp.gray, ColorInterp.alpha
        file.write(np.stack([GROUND * (GROUND != 22), 255 * (GROUND != 22)])[:, ::-1])
    assert (np.isnan(tw.Terrain.read("a.tif").elevation) == (GROUND == 22)).all()


def test_nodata_still_counts_beside_a_mask():
    """GDAL's mask band hides the nodata value (GDAL RFC 15), yet the file declares both."""
    with geotiff(nodata=-9999) as file:
        file.write(np.where(GROUND == 33, -9999, GROUND)[::-1], 1)
        file.write_mask(GROUND[::-1] != 22)
    assert (np.isnan(tw.Terrain.read("a.tif").elevation) == np.isin(GROUND, (22, 33))).all()


def test_ft_inside_a_word_is_not_feet():
    """A band's unit is free text (GDAL, Raster Data Model)."""
    with geotiff() as file:
        file.write(GROUND[::-1], 1)
        file.units = ["metres after datum shift"]
    assert tw.Terrain.read("a.tif").elevation == approx(GROUND)


def test_metres_are_not_written_under_a_vertical_system_in_feet():
    """A compound system gives the heights' unit (OGC GeoTIFF 1.1); EPSG:6360 is in US feet."""
    tw.Terrain(GROUND, 10, (500000, 4400000), crs="EPSG:26917+6360").write("a.tif")
    assert tw.Terrain.read("a.tif").elevation == approx(GROUND)


@pytest.mark.parametrize(("crs", "lon", "lat"), [("EPSG:2053", 29.2, -26), ("EPSG:5513", 15, 50)])
def test_x_runs_east_and_y_north(crs, lon, lat):
    """The axes of 2053 point west and south, and those of 5513 south and west (EPSG registry)."""
    (x,), (y,) = rasterio.warp.transform("EPSG:4326", crs, [lon], [lat])
    with geotiff(transform=Affine(10, 0, x - 30, 0, -10, y + 25), crs=crs) as file:
        file.write(GROUND, 1)
    place = tw.Terrain.read("a.tif").from_lonlat
    assert place(lon + 1e-4, lat)[0] > place(lon, lat)[0] + 5
    assert place(lon, lat + 1e-4)[1] > place(lon, lat)[1] + 5


def test_a_rotated_raster_keeps_its_ground():
    """A geotransform may turn the grid (GDAL, Geotransform Tutorial), as along a coast."""
    with geotiff((20, 60), Affine(8, 6, 500000, 6, -8, 5400000)) as file:
        file.write(np.ones((20, 60)), 1)
    terrain = tw.Terrain.read("a.tif")
    area = np.isfinite(terrain.elevation).sum() * np.prod(terrain.cell_size)
    assert area == approx(200 * 600, rel=0.1)


@pytest.mark.parametrize(("name", "gap"), [("a.tt2", "\n"), ("a.tt3", " ")], ids=["tt2", "tt3"])
def test_geoclaw_topography_is_read(name, gap):
    """Values precede labels, xlower is a centre, north is first (Clawpack, Topography data)."""
    text(
        "6 ncols",
        "5 nrows",
        "500005.0 xlower",
        "5400005.0 ylower",
        "10.0 cellsize",
        "-9999 nodata_value",
        *(gap.join(map(str, row)) for row in GROUND[::-1]),
        name=name,
    )
    terrain = tw.Terrain.read(name)
    assert terrain.origin == (500000, 5400000) and terrain.elevation == approx(GROUND)


@pytest.mark.parametrize("name", agencies.GRIDS)
def test_an_agencys_grid_is_in_place(name):
    lon, lat = -70.6 + np.arange(40) / 240, 41.3 + np.arange(30) / 240
    z = np.rint(np.add.outer(2400 * (lat - 41.35), 720 * (lon + 70.5)))
    agencies.GRIDS[name]("grid.nc", lon, lat, z)
    terrain = tw.Terrain.read("grid.nc", crs="EPSG:4326" if name == "gmt_3" else None)
    x, y = np.meshgrid(terrain.x, terrain.y)
    lons, lats = np.array(rasterio.warp.transform(terrain.crs, "EPSG:4326", x.ravel(), y.ravel()))
    # Beyond the outermost centres the ground is level, not sloping.
    exact = (2400 * (lats - 41.35) + 720 * (lons + 70.5)).reshape(x.shape)
    assert terrain.elevation[1:-1, 1:-1] == approx(exact[1:-1, 1:-1], abs=0.05)


@pytest.mark.parametrize("form", ["NC", "NC2", "NC4"])
@pytest.mark.parametrize(
    ("where", "crs"),
    [
        (NORTH_UP, "EPSG:32633"),
        (NORTH_UP, None),
        (Affine(30, 0, 2e6, 0, -30, 6e5), "EPSG:2264"),
        (Affine(0.001, 0, -84, 0, -0.001, 36), "EPSG:4326"),
    ],
)
def test_gdals_netcdf_gives_what_its_geotiff_gives(form, where, crs):
    with geotiff(transform=where, crs=crs, nodata=22) as file:
        file.write(GROUND[::-1], 1)
    rasterio.shutil.copy("a.tif", "a.nc", driver="netCDF", FORMAT=form)
    found, expected = tw.Terrain.read("a.nc"), tw.Terrain.read("a.tif")
    assert found.x == approx(expected.x, abs=1e-3) and found.y == approx(expected.y, abs=1e-3)
    assert found.elevation == approx(expected.elevation, abs=1e-4, nan_ok=True)


@pytest.mark.parametrize("name", ["ground.h5", "download", "ground.nc.gz"])
def test_a_netcdf_is_known_under_any_name(name):
    data = Path(netcdf()).read_bytes()
    Path(name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
    assert tw.Terrain.read(name) == tw.Terrain.read("ground.nc")


def test_a_map_in_a_group_inherits_its_coordinates():
    data = xr.load_dataset(netcdf(), engine="h5netcdf")
    data.drop_vars("z").to_netcdf("a.nc", engine="h5netcdf")
    alone = data[["z"]].drop_vars(["x", "y"])
    alone.to_netcdf("a.nc", "a", group="before", engine="h5netcdf")
    assert tw.Terrain.read("a.nc") == tw.Terrain.read("ground.nc")
    alone.assign(z=alone.z + 1).to_netcdf("a.nc", "a", group="after", engine="h5netcdf")
    with pytest.raises(ValueError, match="/after/z.*variable="):
        tw.Terrain.read("a.nc")
    assert tw.Terrain.read("a.nc", variable="after/z").elevation == approx(GROUND + 1)


@pytest.mark.parametrize("engine", ["scipy", "h5netcdf"])
def test_a_truncated_netcdf_is_refused(engine):
    xr.load_dataset(netcdf(), engine="h5netcdf").to_netcdf("a.nc", engine=engine)
    Path("a.nc").write_bytes(Path("a.nc").read_bytes()[:-100])
    with pytest.raises(ValueError, match="truncated"):
        tw.Terrain.read("a.nc")


def test_odd_attributes_and_times_spoil_nothing():
    def dated(data):
        time = "time", [0.0], {"units": "months since 0000-00-00"}
        data = data.assign(z=data.z.expand_dims("time")).assign_coords(time=time)
        return data.assign_attrs(crs="the harbour's own grid")

    path = netcdf(crs=None, edit=dated)
    with h5py.File(path, "r+") as file:
        file["z"].attrs.update(missing_value="22", scale_factor="2")
    terrain = tw.Terrain.read(path)
    assert terrain.elevation == approx(np.where(GROUND == 22, np.nan, 2 * GROUND), nan_ok=True)
    assert terrain.origin == (500000, 5400000) and terrain.crs is None


@pytest.mark.parametrize(("said", "crs"), [(32633, "EPSG:32633"), ("EPSG:4326", None)])
def test_a_global_attribute_may_name_the_system(said, crs):
    path = netcdf(crs=None, edit=lambda data: data.assign_attrs(crs=said))
    assert tw.Terrain.read(path) == tw.Terrain(GROUND, 10, (500000, 5400000), crs)


def test_coordinates_that_only_count_cells_are_not_metres():
    path = netcdf(
        x=np.arange(6), y=np.arange(5), units=("", ""), crs=None, edit=lambda d: d.transpose()
    )
    with pytest.raises(ValueError, match="cell_size="):
        tw.Terrain.read(path)
    assert tw.Terrain.read(path, cell_size=10) == tw.Terrain(GROUND, 10)


def test_commas_within_quotes_are_decimal_or_refused():
    rows = [f'{x},{y},"{x},5"' for x in (1, 2) for y in (1, 2)]
    assert tw.Terrain.read(text(*rows, name="a.csv")).elevation[0] == approx([1.5, 2.5])
    with pytest.raises(ValueError, match="line 4.*1,250"):
        tw.Terrain.read(text(*rows[:3], '2,2,"1,250"', name="a.csv"))


def test_uneven_coordinates_are_refused():
    with pytest.raises(ValueError, match="'x' is not evenly spaced"):
        tw.Terrain.read(netcdf(x=X + np.arange(6) ** 2))


def test_a_packed_netcdf_is_unpacked():
    stored = np.int16(np.where(GROUND == 22, -1, 10 * (GROUND - 5)))
    path = netcdf(stored, scale_factor=0.1, add_offset=5.0, missing_value=np.int16(-1))
    expected = np.where(GROUND == 22, np.nan, GROUND)
    assert tw.Terrain.read(path).elevation == approx(expected, nan_ok=True)


@pytest.mark.parametrize(
    ("own", "overall", "metres"),
    [
        ({"units": "feet above chart datum"}, {}, 0.3048),
        ({"units": "US survey foot"}, {}, 1200 / 3937),
        ({"units": "0.1 m"}, {}, 0.1),
        ({"units": "Centimeters"}, {}, 0.01),
        ({"long_name": "Topography (km)"}, {"units": "n/a"}, 1000),
        ({"long_name": "NAVD88_ft (MSL)"}, {}, 0.3048),
        ({"long_name": "Elevation on a 1 km grid"}, {}, 1),
        ({"long_name": "Lidar DTM (0.5 m)"}, {}, 1),
        ({}, {"geospatial_vertical_units": "feet"}, 0.3048),
        ({"units": "m"}, {"geospatial_vertical_units": "feet"}, 1),
        ({"long_name": "depth"}, {"geospatial_vertical_positive": "down"}, -1),
    ],
)
def test_a_unit_of_heights_is_heeded_wherever_it_stands(own, overall, metres):
    def label(data):
        data.z.attrs = own
        return data.assign_attrs(overall)

    assert tw.Terrain.read(netcdf(GROUND / 10, edit=label)).elevation == approx(
        GROUND / 10 * metres
    )


def test_a_geotiffs_own_tags_may_give_the_unit():
    with geotiff() as file:
        file.write(GROUND[::-1], 1)
        file.update_tags(VERTICAL_UNITS="feet")
    assert tw.Terrain.read("a.tif").elevation == approx(0.3048 * GROUND)


def test_what_is_no_length_or_may_count_either_way_is_asked_about():
    with pytest.raises(ValueError, match="'m2 s-2'.*height_units="):
        tw.Terrain.read(
            netcdf(edit=lambda data: data.assign(z=data.z.assign_attrs(units="m2 s-2")))
        )
    with pytest.raises(ValueError, match="positive="):
        tw.Terrain.read(path := netcdf(long_name="bathymetry"))
    assert tw.Terrain.read(path, positive="down").elevation == approx(-GROUND)


@pytest.mark.parametrize(
    ("above", "metres"),
    [(["x,y,z (ft)"], 0.3048), (["x,y,elev_cm"], 0.01), (["x,y,z", "m,m,feet"], 0.3048)],
)
def test_the_unit_of_a_table_of_points_is_heeded(above, metres):
    rows = [f"{X[i]},{Y[j]},{GROUND[j, i]}" for j, i in np.ndindex(GROUND.shape)]
    assert tw.Terrain.read(text(*above, *rows, name="a.csv")).elevation == approx(metres * GROUND)
    with pytest.raises(ValueError, match="in feet.*height_units="):
        tw.Terrain.read(text("# Survey in feet", "x,y,z", *rows, name="a.csv"))


def test_a_sampled_map_is_converted_on_request():
    terrain = tw.Terrain.read(netcdf())
    path = netcdf(edit=lambda data: data.assign(z=data.z.assign_attrs(units="mm d-1")))
    assert terrain.sample(path, units="mm/h") == approx(GROUND / 24)
    with pytest.warns(UserWarning, match="'mm d-1'.*units="):
        assert terrain.sample(path) == approx(GROUND)
    with pytest.raises(ValueError, match="cannot be given in 'm'"):
        terrain.sample(path, units="m")


@pytest.mark.parametrize("degrees", [0, 20, 45, 70])
@pytest.mark.parametrize(("height", "word"), [(2, "levee"), (-2, "channel"), (0, None)])
def test_coarsening_names_what_it_flattens_on_rough_ground(recwarn, degrees, height, word):
    y, x = np.indices((160, 160)) - 80.0
    across = x * np.cos(np.radians(degrees)) + y * np.sin(np.radians(degrees))
    ground = 0.05 * x + 3 * np.sin(x / 40) * np.cos(y / 30)
    ground += np.random.default_rng(1).normal(0, 0.05, x.shape)
    with geotiff(x.shape, Affine(1, 0, 500000, 0, -1, 5400160)) as file:
        file.write(ground + height * (np.abs(across) < 1.5), 1)
    tw.Terrain.read("a.tif", cell_size=10)
    assert re.findall("levee|channel", str([w.message for w in recwarn])) == [word] * bool(word)


def test_coarsening_keeps_a_levee_or_warns(recwarn):
    """One warning lists whatever was changed (docs/terrain.md); a lost crest floods the land."""
    with geotiff((20, 60), Affine(1, 0, 500000, 0, -1, 5400020)) as file:
        file.write(np.tile(3.0 * (np.arange(60) == 34), (20, 1)), 1)
    crest = tw.Terrain.read("a.tif", cell_size=10).elevation.max()
    assert crest > 2.7 or any(re.search("levee|crest|ridge|bank", str(w.message)) for w in recwarn)


CROSS_SECTIONS = {
    "levee on a river's bank": (
        lambda a: np.clip(3.6 - np.abs(a) / 2.5, 0, 3) - np.clip((a - 10) / 4, 0, 4),
        True,
    ),
    "road on a hillside": (lambda a: 0.2 * a + np.clip(3.6 - np.abs(a) / 2.5, 0, 3), True),
    "sharp ridge": (lambda a: 10 / (1 + np.abs(a) / 3) - 0.1 * np.abs(a), False),
    "high ridge on a plain": (lambda a: 40 * np.exp(-((a / 5) ** 2)), False),
    "scarp": (lambda a: np.where(a > 0, 5 - 0.1 * a, 0), False),
}


@pytest.mark.parametrize("degrees", [0, 37])
@pytest.mark.parametrize("name", CROSS_SECTIONS)
def test_only_a_bank_that_holds_water_back_is_a_lost_crest(recwarn, name, degrees):
    section, is_bank = CROSS_SECTIONS[name]
    y, x = np.indices((160, 160)) - 80.0
    across = x * np.cos(np.radians(degrees)) + y * np.sin(np.radians(degrees))
    with geotiff(x.shape, Affine(1, 0, 500000, 0, -1, 5400160)) as file:
        file.write(section(across) + np.random.default_rng(1).normal(0, 0.05, x.shape), 1)
    tw.Terrain.read("a.tif", cell_size=10)
    assert ("levee" in str([w.message for w in recwarn])) == is_bank


def loose(x="x", y="y", z=GROUND, **said):
    """A file that follows no convention, stored x by y, with the north first."""
    data = xr.Dataset({"z": (("i", "j"), z[::-1].T, said), x: ("i", X), y: ("j", Y[::-1])})
    data.to_netcdf("ground.nc", engine="h5netcdf")
    return "ground.nc"


@pytest.mark.parametrize("axes", ["E N", "x1 y1", "utm_x utm_y", "utm_e utm_n", "xcoord ycoord"])
def test_axes_with_homely_names_place_a_netcdf(axes):
    terrain = tw.Terrain.read(loose(*axes.split()), cell_size=10)
    assert terrain.origin == (500000, 5400000) and terrain.elevation == approx(GROUND)


@pytest.mark.parametrize(
    ("said", "factor"),
    [
        ({"Units": "feet"}, 0.3048),
        ({"vertical_units": "ft"}, 0.3048),
        ({"Positive": "down"}, -1),
        ({"comment": "soundings in feet became heights in metres"}, 1),
        ({"units": "m", "comment": "elevations in feet were rounded"}, 1),
        ({"long_name": "elevation, negative below sea level"}, 1),
    ],
)
def test_labels_outside_cf_are_heeded(said, factor):
    assert tw.Terrain.read(loose(**said)).elevation == approx(factor * GROUND)


@pytest.mark.parametrize(
    ("said", "cure"),
    [
        ({"description": "elevation in feet"}, "height_units="),
        ({"units": "m**2 s**-2"}, "not a known length"),
        ({"units": "m below sea level"}, "positive="),
    ],
)
def test_doubtful_labels_are_asked_about(said, cure):
    with pytest.raises(ValueError, match=cure):
        tw.Terrain.read(loose(**said))


@pytest.mark.parametrize("key", ["fill_value", "NoDataValue", "nodatavals"])
def test_marks_for_gaps_outside_cf_are_heeded(key):
    path = loose(z=np.where(GROUND == 22, -999, GROUND), **{key: -999.0})
    assert (np.isnan(tw.Terrain.read(path).elevation) == (GROUND == 22)).all()


def test_a_whole_files_remarks_on_place_and_direction_are_heeded():
    def labelled(**said):
        return netcdf(crs=None, edit=lambda data: data.assign_attrs(said))

    place = tw.Terrain.read(labelled(proj4="+proj=utm +zone=33 +datum=WGS84")).from_lonlat
    assert place(15, 0) == approx((500000, 0), abs=1)
    with pytest.raises(ValueError, match="positive="):
        tw.Terrain.read(labelled(geospatial_vertical_positive="down"))


def points(*heading, row="{x},{y},{z}"):
    rows = (row.format(x=X[i], y=Y[j], z=z) for (j, i), z in np.ndenumerate(GROUND))
    return text(*heading, *rows, name="ground.csv")


@pytest.mark.parametrize("heading", ["N,E,Z", "POINT_Y,POINT_X,GRID_CODE"])
def test_a_surveyors_northing_may_come_first(heading):
    assert tw.Terrain.read(points(heading, row="{y},{x},{z}")).elevation == approx(GROUND)


def test_a_table_of_points_heeds_its_remarks():
    assert tw.Terrain.read(points("# positive down", "x,y,z")).elevation == approx(-GROUND)
    for heading in ("# units: cm", "x,y,z"), ("# heights in feet", "x (m),y (m),z"):
        with pytest.raises(ValueError, match="height_units="):
            tw.Terrain.read(points(*heading))
    with pytest.raises(ValueError, match="height_units="):
        tw.Terrain.read(points("x,y,z,unit", row="{x},{y},{z},ft"))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        *((f"a.{ending}", "", "is empty") for ending in ("asc", "tt3", "tif", "nc", "xyz")),
        ("a.nc", "<!DOCTYPE html><title>404</title>", "is a web page"),
        ("a.tt3", "1 2 3", "header has no ncols"),
    ],
)
def test_a_failed_download_is_named(name, content, cause):
    with pytest.raises(ValueError, match=cause):
        tw.Terrain.read(text(content, name=name))


def test_a_cell_size_in_quotes_is_called_no_number():
    with pytest.raises(TypeError, match="cell_size must be a number"):
        tw.Terrain.read(netcdf(), cell_size="2.5")

"""Terrain.read on GeoTIFFs and heightmaps, and Terrain.sample."""

import pickle
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
import rasterio
from rasterio.transform import Affine
from rasterio.warp import transform
from scipy import ndimage

import thalweg as tw

UTM = "EPSG:32617"
CORNER = Affine(10, 0, 1000, 0, -10, 2030)
RAMP = np.arange(12.0).reshape(3, 4)
US_FOOT = 1200 / 3937

pytestmark = pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning")


@pytest.fixture
def raster(tmp_path):
    def save(values, where=CORNER, crs=UTM, name="map.tif", nodata=None, **attributes):
        bands = np.array(values, ndmin=3)
        count, rows, columns = bands.shape
        path = tmp_path / name
        with rasterio.open(
            path, "w", None, columns, rows, count, crs, where, bands.dtype, nodata
        ) as file:
            file.write(bands)
            for key, value in attributes.items():
                setattr(file, key, value)
        return path

    return save


def centres(where, shape):
    row, column = np.indices(shape) + 0.5
    return where.a * column + where.b * row + where.c, where.d * column + where.e * row + where.f


def places(terrain, crs):
    x, y = np.meshgrid(terrain.x, terrain.y)
    return np.reshape(transform(terrain.crs, crs, x.ravel(), y.ravel()), (2, *terrain.shape))


def read_with_one_warning(match, *arguments, **options):
    with pytest.warns(UserWarning, match=match) as told:
        terrain = tw.Terrain.read(*arguments, **options)
    assert [warning.filename for warning in told] == [__file__]
    return terrain


def test_importing_thalweg_leaves_rasterio_alone():
    code = "import sys, thalweg; print('rasterio' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code]).strip() == b"False"


@pytest.mark.parametrize(
    ("values", "where"),
    [
        (RAMP, CORNER),
        (RAMP[::-1], Affine(10, 0, 1000, 0, 10, 2000)),
        (RAMP[:, ::-1], Affine(-10, 0, 1040, 0, -10, 2030)),
    ],
)
def test_corners(raster, values, where):
    terrain = tw.Terrain.read(raster(values, where, name="MAP.TIF"))
    assert terrain == tw.Terrain(RAMP, 10, (1000, 2000), UTM, north_up=True)
    assert (terrain.x[0], terrain.y[-1], terrain.elevation[-1, 0]) == (1005, 2025, 0)


def test_nodata_beside_a_true_minus_9999(raster):
    terrain = tw.Terrain.read(raster([[-99999.0, -9999.0]], nodata=-99999))
    np.testing.assert_array_equal(terrain.elevation, [[np.nan, -9999]])


def test_undeclared_nodata(raster):
    path = raster(np.float32([[np.finfo(np.float32).min, 1]]))
    with pytest.raises(ValueError, match="nodata=-3.40282347e"):
        tw.Terrain.read(path)
    assert np.isnan(tw.Terrain.read(path, nodata=-3.4028235e38).elevation[0, 0])
    read_with_one_warning("nodata=-9999", raster([[-9999.0, 1]]))


def test_degrees(raster):
    second = 1 / 3600
    where = Affine(second, 0, 7, 0, -second, 45 + 50 * second)
    lon, lat = centres(where, (100, 100))
    # A degree at 45° is 78,847 m eastward and 111,132 m northward.
    path = raster(0.1 * 78_847 * (lon - 7) + 0.2 * 111_132 * (lat - 45), where, "EPSG:4326")
    terrain = read_with_one_warning("reprojected from EPSG:4326", path)
    assert np.isfinite(terrain.elevation).all()
    extent = np.multiply(terrain.shape[::-1], terrain.cell_size)
    assert extent == pytest.approx([78_847 / 36, 111_132 / 36], abs=30)
    north, east = np.gradient(terrain.elevation[1:-1, 1:-1], terrain.cell_size[0])
    np.testing.assert_allclose(east, 0.1, rtol=2e-3)
    np.testing.assert_allclose(north, 0.2, rtol=2e-3)
    assert pickle.loads(pickle.dumps(terrain)) == terrain


@pytest.mark.parametrize(
    ("where", "crs", "options"),
    [
        (Affine(0.01, 0, -81.5, 0, -0.01, 70), "EPSG:4326", {}),
        (Affine(0.01, 0, -83.5, 0, -0.01, 40), "EPSG:4326", {"crs": UTM}),
        (Affine(0.01, 0, 179.7, 0, -0.01, -16), "EPSG:4326", {}),
        (Affine(0.01, 0, 250, 0, -0.01, 40), "EPSG:4326", {"bounds": (-109.9, 39.6, -109.5, 40)}),
        (Affine(20, 0, 1e6, 0, -20, 8.4e6), "EPSG:3857", {}),
        (Affine(10, 0.3, 5e5, 0.3, -10, 4e6), UTM, {}),
    ],
)
def test_reprojection_keeps_values_in_place_and_leaves_no_margin(raster, where, crs, options):
    def ground(x, y):
        x = x % 360 if crs == "EPSG:4326" else x
        return (x - where.c % (360 if crs == "EPSG:4326" else np.inf) + 2 * (y - where.f)) / where.a

    path = raster(ground(*centres(where, (50, 60))), where, crs)
    terrain = read_with_one_warning("true metres", path, **options)
    assert np.isfinite(terrain.elevation).all()
    assert terrain.elevation.size > 1200
    error = terrain.elevation - ground(*places(terrain, crs))
    assert np.abs(error[1:-1, 1:-1]).max() < 2e-3


def test_web_mercator_metres_are_halved_at_60_north(raster):
    path = raster(np.zeros((50, 50)), Affine(20, 0, 0, 0, -20, 8_400_238), "EPSG:3857")
    assert read_with_one_warning("EPSG:3857", path).cell_size == pytest.approx((10, 10), rel=5e-3)


@pytest.mark.parametrize("bounds", [(175, -5, -175, 5), (175, -5, 185, 5), (-185, -5, -175, 5)])
def test_a_crop_of_the_globe_crosses_the_antimeridian(raster, bounds):
    where = Affine(1, 0, -180, 0, -1, 90)
    path = raster(centres(where, (180, 360))[0] % 360, where, "EPSG:4326")
    with pytest.raises(ValueError, match="too large.*bounds="):
        tw.Terrain.read(path)
    terrain = read_with_one_warning("reprojected", path, bounds=bounds)
    assert terrain.shape[1] >= 9
    np.testing.assert_allclose(terrain.elevation, places(terrain, "EPSG:4326")[0] % 360, atol=1e-3)


def test_degrees_without_a_crs(raster):
    path = raster(RAMP, Affine(0.001, 0, 7, 0, -0.001, 45), None)
    with pytest.raises(ValueError, match="looks like degrees"):
        tw.Terrain.read(path)
    assert tw.Terrain.read(path, crs="local").cell_size == (0.001, 0.001)
    assert 80 < read_with_one_warning("reprojected", path, crs="EPSG:4326").cell_size[0] < 111


@pytest.mark.parametrize(
    ("crs", "attributes", "options", "metres"),
    [
        ("EPSG:2263", {}, {}, US_FOOT),
        ("EPSG:2263", {}, {"height_units": "m"}, 1),
        ("EPSG:2263", {"units": ["metre"]}, {}, 1),
        ("EPSG:2263+5703", {}, {}, 1),
        ("EPSG:2263+6360", {}, {}, US_FOOT),
    ],
)
def test_feet(raster, crs, attributes, options, metres):
    path = raster(RAMP, Affine(10, 0, 1e6, 0, -10, 2e5), crs, **attributes)
    terrain = read_with_one_warning("US survey foot", path, **options)
    np.testing.assert_allclose(terrain.elevation, RAMP[::-1] * metres, rtol=1e-12)
    assert terrain.cell_size == pytest.approx((10 * US_FOOT,) * 2)
    first_cell = places(terrain, "EPSG:2263")[:, -1, 0]
    assert first_cell == pytest.approx((1e6 + 5, 2e5 - 5), abs=1e-4)


def test_a_file_that_names_the_wrong_crs(raster):
    metres = raster(RAMP, crs="EPSG:4326", name="metres.tif")
    degrees = raster(RAMP, Affine(0.001, 0, 7, 0, -0.001, 45), UTM)
    for path in (metres, degrees):
        with pytest.raises(ValueError, match="claims to be in.*true crs="):
            tw.Terrain.read(path)
    assert tw.Terrain.read(metres, crs=UTM) == tw.Terrain(RAMP[::-1], 10, (1000, 2000), UTM)
    assert 80 < read_with_one_warning("reprojected", degrees, crs="EPSG:4326").cell_size[0] < 111


@pytest.mark.parametrize("where", [Affine(8, 6, 5e5, 6, -8, 4e6), Affine(7, 7, 5e5, 7, -7, 4e6)])
def test_coarsening_a_rotated_grid(raster, where):
    x, y = centres(where, (100, 100))
    terrain = read_with_one_warning("upright", raster(x - 5e5 + y - 4e6, where), 50)
    expected = terrain.x - 5e5 + terrain.y[:, None] - 4e6
    # A cell that the grid covers in part holds the mean of that part.
    whole = ndimage.binary_erosion(np.isfinite(terrain.elevation), np.ones((3, 3)))
    assert whole.sum() > 250
    np.testing.assert_allclose(terrain.elevation[whole], expected[whole], rtol=0, atol=2)


def test_a_rotated_grid_stays_in_place(raster):
    where = Affine(8, 6, 5e5, 6, -8, 4e6)
    x, y = centres(where, (50, 60))
    terrain = read_with_one_warning("NaN around", raster((x - 5e5 + 2 * (y - 4e6)) / 8, where))
    error = terrain.elevation - (terrain.x - 5e5 + 2 * (terrain.y[:, None] - 4e6)) / 8
    inner = ndimage.binary_erosion(np.isfinite(error), np.ones((3, 3)))
    assert inner.sum() > 2500 and np.abs(error[inner]).max() < 2e-3


def test_heights_in_other_units(raster):
    feet = read_with_one_warning("0.3048", raster(RAMP, units=["ft"]))
    np.testing.assert_allclose(feet.elevation, RAMP[::-1] * 0.3048)
    depths = read_with_one_warning("upward", raster(RAMP, crs=f"{UTM}+5715"))
    np.testing.assert_array_equal(depths.elevation, -RAMP[::-1])
    packed = raster(np.int16([[-1, 250]]), nodata=-1, scales=[0.01], offsets=[100])
    np.testing.assert_allclose(tw.Terrain.read(packed).elevation, [[np.nan, 102.5]])
    with pytest.raises(ValueError, match="'degC'.*height_units"):
        tw.Terrain.read(raster(RAMP, units=["degC"]))


def test_bounds_keep_the_cells_that_they_touch(raster):
    terrain = tw.Terrain.read(raster(RAMP), bounds=(1012, 1900, 1030, 2015))
    assert terrain == tw.Terrain([[9, 10], [5, 6]], 10, (1010, 2000), UTM)


@pytest.mark.parametrize("size", [4, 20, 35])
def test_resampling_keeps_a_plane(raster, size):
    where = Affine(1, 0, 1000, 0, -1, 3100) if size > 4 else Affine(10, 0, 1000, 0, -10, 3100)
    x, y = centres(where, (1100, 1100) if size > 4 else (110, 110))
    terrain = tw.Terrain.read(raster(x + 2 * y, where), cell_size=size)
    assert (terrain.shape, terrain.origin) == ((1100 // size,) * 2, (1000, 2000))
    assert np.isfinite(terrain.elevation).all()
    error = terrain.elevation - (terrain.x + 2 * terrain.y[:, None])
    assert np.abs(error[1:-1, 1:-1]).max() < 1e-3


def test_coarsening_averages_the_valid_cells_where_half_are_valid(raster):
    path = raster([[1.0, 2, -1, -1, -1, 8], [6, -1, -1, 5, -1, 4]], nodata=-1)
    np.testing.assert_allclose(tw.Terrain.read(path, 20).elevation, [[3, np.nan, 6]])


def test_a_huge_file_is_cropped_without_loading_it(tmp_path):
    path, side = tmp_path / "huge.tif", 400_000
    tiles = {"tiled": True, "blockxsize": 1024, "blockysize": 1024, "sparse_ok": True}
    with rasterio.open(path, "w", "GTiff", side, side, 1, None, CORNER, "int16", **tiles) as file:
        file.write(RAMP.astype(np.int16), 1, window=((0, 3), (0, 4)))
    with pytest.raises(MemoryError, match="bounds="):
        tw.Terrain.read(path)
    tracemalloc.start()
    terrain = tw.Terrain.read(path, bounds=(1000, 2000, 1040, 2030))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    np.testing.assert_array_equal(terrain.elevation, RAMP[::-1])
    assert peak < 1e7


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"bounds": (0, 0, 5, 5)}, "misses.*x from 1000 to 1040"),
        ({"bounds": (1040, 2000, 1000, 2030)}, "the order is"),
        ({"bounds": (1, 2)}, "bounds must be"),
        ({"cell_size": 500}, "smaller cell_size"),
        ({"cell_size": 1e-5}, "GB of memory"),
        ({"cell_size": -1}, "greater than 0"),
        ({"crs": "EPSG:4326"}, "not in true metres"),
        ({"band": 2}, "band is 2"),
        ({"height_units": "hours"}, "height_units"),
        ({"height_range": (0, 1)}, "for heightmaps"),
        ({"shape": (3, 4)}, "for RAW"),
    ],
)
def test_bad_arguments(raster, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        tw.Terrain.read(raster(RAMP), **options)


def test_bad_files(raster, tmp_path):
    with pytest.raises(FileNotFoundError):
        tw.Terrain.read(tmp_path / "absent.tif")
    path = raster(np.ones((100, 100)))
    for length in (20_000, 3, 0):
        path.write_bytes(path.read_bytes()[:length])
        with pytest.raises(ValueError, match="damaged" if length else "empty"):
            tw.Terrain.read(path)
    colour = raster(np.uint8([RAMP, 2 * RAMP, RAMP]), name="colour.tif")
    with pytest.raises(ValueError, match="colour picture.*band="):
        tw.Terrain.read(colour)
    assert tw.Terrain.read(colour, band=2).elevation.max() == 22


def test_srtm_tile(tmp_path):
    heights = np.repeat(np.arange(1201), 1201).astype(">i2")
    heights.tofile(tmp_path / "S10E020.HGT")
    near = (20.49, -9.26, 20.51, -9.24)
    terrain = read_with_one_warning("reprojected", tmp_path / "S10E020.HGT", bounds=near)
    rows_from_the_top = (-9 - places(terrain, "EPSG:4326")[1]) * 1200
    np.testing.assert_allclose(terrain.elevation, rows_from_the_top, atol=1e-3)


def test_heightmaps(raster, tmp_path):
    shades = np.uint16([[0, 13107, 65535], [26214, 39321, 52428]])
    expected = tw.Terrain([[140, 160, 180], [100, 120, 200]], 5)
    shades.astype("<u2").tofile(tmp_path / "map.R16")
    shades.astype(">u2").tofile(tmp_path / "map.raw")
    for path, options in [
        (raster(shades, None, None, "map.png"), {}),
        (tmp_path / "map.R16", {"shape": (2, 3)}),
        (tmp_path / "map.raw", {"shape": (2, 3), "byte_order": "big"}),
    ]:
        with pytest.raises(ValueError, match="cell_size="):
            tw.Terrain.read(path, **options)
        with pytest.raises(ValueError, match="height_range="):
            tw.Terrain.read(path, 5, **options)
        terrain = tw.Terrain.read(path, 5, height_range=(100, 200), **options)
        np.testing.assert_allclose(terrain.elevation, expected.elevation)
        assert (terrain.origin, terrain.cell_size) == ((0, 0), (5, 5))
    with pytest.raises(ValueError, match="not a square.*shape="):
        tw.Terrain.read(tmp_path / "map.raw", 5, height_range=(0, 1))
    np.arange(100).astype(">u2").tofile(tmp_path / "map.raw")
    with pytest.raises(ValueError, match="byte_order='big'"):
        tw.Terrain.read(tmp_path / "map.raw", 5, height_range=(0, 1))
    coarse = raster(np.uint8([[0, 255]]), None, None, "coarse.png")
    terrain = read_with_one_warning("256 shades", coarse, 1, height_range=(0, 51))
    np.testing.assert_allclose(terrain.elevation, [[0, 51]])


def test_sample_from_another_crs(raster):
    terrain = tw.Terrain(np.zeros((20, 30)), 50, (500_000, 4_400_000), UTM)
    where = Affine(0.001, 0, -81.02, 0, -0.001, 39.78)
    lon, lat = centres(where, (60, 60))
    path = raster(1000 * (lon + lat), where, "EPSG:4326")
    expected = 1000 * places(terrain, "EPSG:4326").sum(axis=0)
    np.testing.assert_allclose(terrain.sample(path), expected, rtol=0, atol=1e-3)
    with pytest.raises(ValueError, match="give the terrain its crs="):
        tw.Terrain(np.zeros((2, 2))).sample(path)


@pytest.mark.parametrize("name", ["cover.tif", "cover.asc"])
def test_sample_never_blends_classes(raster, name):
    classes = np.int16([[10, 10, 90, 90], [10, 50, 50, 90]])
    path = raster(classes, name=name)
    fine = tw.Terrain(np.zeros((4, 8)), 5, (1000, 2010), UTM)
    np.testing.assert_array_equal(fine.sample(path), np.kron(classes[::-1], np.ones((2, 2))))
    coarse = tw.Terrain(np.zeros((1, 2)), 20, (1000, 2010), UTM)
    np.testing.assert_array_equal(coarse.sample(path), [[10, 90]])
    np.testing.assert_allclose(coarse.sample(path, "average"), [[20, 80]])


@pytest.mark.parametrize("method", ["nearest", "bilinear", "average", "mode"])
def test_sample_that_does_not_cover_the_terrain(raster, method):
    path = raster(np.full((3, 4), 7.0))
    terrain = tw.Terrain([[np.nan, 0, 0, 0]], 18, (1000, 2000), UTM)
    with pytest.raises(ValueError, match="does not cover 2 of the terrain's 3.*fill="):
        terrain.sample(path, method)
    np.testing.assert_allclose(terrain.sample(path, method, fill=1), [[np.nan, 7, 1, 1]])

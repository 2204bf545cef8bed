"""Terrain.write, as GDAL and Terrain.read see its files."""

import resource

import numpy as np
import pytest
import rasterio

import thalweg as tw

BED = np.array([[1 / 3, 2, 3, 4], [5, np.nan, 7, -9999], [100, 10, 11, 12]])
NAMES = ["map.tif", "map.ASC", "map.asc.gz", "map.png"]


@pytest.fixture
def terrain():
    return tw.Terrain(BED, 10, (1000, 2000), "EPSG:32617")


@pytest.mark.parametrize("name", ["map.tif", "map.asc", "map.png"])
def test_corners(terrain, tmp_path, name):
    terrain.write(tmp_path / name)
    with rasterio.open(tmp_path / name) as file:
        assert file.xy(0, 0) == (1005, 2025)
        assert file.crs.to_epsg() == 32617
        values = file.read(1, masked=True) * file.scales[0] + file.offsets[0]
    assert values[0, 0] == pytest.approx(100)
    np.testing.assert_array_equal(values.mask, np.isnan(BED[::-1]))


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(
    "place",
    [((10, 25), (5e5, 4e6), "EPSG:32617"), (0.014, 0, None), (1, 0, None), (1, (0, -3), None)],
)
def test_round_trip(tmp_path, name, place):
    tw.Terrain(BED * 0, 7, 99, "EPSG:32756").write(tmp_path / name)
    terrain = tw.Terrain(BED, *place)
    terrain.write(tmp_path / name)
    back = tw.Terrain.read(tmp_path / name)
    half_a_shade = 10_099 / 65_534 / 2 if name.endswith("png") else 0
    np.testing.assert_allclose(back.elevation, BED, rtol=0, atol=half_a_shade)
    assert back.crs == terrain.crs
    assert back.origin + back.cell_size == pytest.approx(terrain.origin + terrain.cell_size)


def test_a_png_alone_remembers_its_heights(tmp_path):
    tw.Terrain([[20, 30.0]]).write(tmp_path / "map.png", height_range=(0, 65.535))
    (tmp_path / "map.png").rename(tmp_path / "alone.png")
    np.testing.assert_allclose(tw.Terrain.read(tmp_path / "alone.png", 1).elevation, [[20, 30]])


@pytest.mark.parametrize("name", NAMES)
def test_infinity_masks_and_the_outside_become_nodata(terrain, tmp_path, name):
    arrival = np.ma.masked_equal([[np.inf, 1, 2, 3], [4, 5, 6, 7], [8, 9, 10, 11]], 9)
    terrain.write(tmp_path / name, arrival)
    expected = [[-1, 1, 2, 3], [4, np.nan, 6, 7], [8, -1, 10, 11]]
    np.testing.assert_allclose(terrain.sample(tmp_path / name, fill=-1), expected, atol=1e-4)


def test_masks_and_vectors(terrain, tmp_path):
    terrain.write(tmp_path / "wet.tif", BED > 6)
    with rasterio.open(tmp_path / "wet.tif") as file:
        assert file.read(1, masked=True).tolist() == [[1, 1, 1, 1], [0, None, 1, 0], [0, 0, 0, 0]]
    terrain.write(tmp_path / "velocity.tif", [BED, -BED])
    np.testing.assert_array_equal(terrain.sample(tmp_path / "velocity.tif", band=2), -BED)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("map.jpg", {}, "end it in .tif"),
        ("map.tif", {"values": BED.T}, "transpose"),
        ("map.asc", {"values": [BED, BED]}, "one map"),
        ("map.png", {"height_range": (0, 200)}, r"-9999 at index \[1, 3\]; widen"),
        ("map.tif", {"height_range": (0, 200)}, "for .png"),
    ],
)
def test_bad_arguments(terrain, tmp_path, name, options, message):
    with pytest.raises(ValueError, match=message):
        terrain.write(tmp_path / name, **options)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", NAMES)
def test_a_failed_write_leaves_the_old_file(terrain, tmp_path, name):
    terrain.write(tmp_path / name)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    large = tw.Terrain(np.random.default_rng(0).random((200, 200)))
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, limits[1]))
    try:
        with pytest.raises(OSError, match="not saved"):
            large.write(tmp_path / name)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before

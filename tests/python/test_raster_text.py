"""ASCII grids and XYZ tables, as people save them."""

import gzip

import numpy as np
import pytest
from rasterio.crs import CRS

import thalweg as tw

GRID = """ncols 3
nrows 2
xllcorner 1000
yllcorner 2000
cellsize 10
NODATA_value -99999
-99999 -9999 1234.56789012345
0 5 6.5
"""
POINTS = [
    (1015, 2015, -9999.5),
    (1005, 2005, 0),
    (1025, 2015, 1234.56789012345),
    (1025, 2005, 6.5),
    (1015, 2005, 5),
]


def terrain(seabed=-9999, crs=None):
    return tw.Terrain([[0, 5, 6.5], [np.nan, seabed, 1234.56789012345]], 10, (1000, 2000), crs)


def table(row, points=POINTS):
    return "".join(row.format(*point) + "\n" for point in points)


@pytest.fixture
def read(tmp_path):
    def read(name, content):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tw.Terrain.read(tmp_path / name)

    return read


@pytest.mark.parametrize(
    "content",
    [
        GRID,
        "\ufeff" + GRID,
        GRID.encode("utf-16"),
        GRID.upper().replace("\n", "\r\n").replace(" ", "\t"),
        "\n" + GRID.replace("\n", "\n\n  ") + "\x1a",
        GRID.replace(".", ","),
        GRID.replace("-", "−"),
        GRID.replace("-99999", "nan"),
        GRID.replace("corner 1000", "center 1005").replace("corner 2000", "center 2005"),
    ],
)
@pytest.mark.parametrize("name", ["dem.ASC", "dem.txt"])
def test_ascii_grid(read, name, content):
    assert read(name, content) == terrain()


def test_gzipped_grid_keeps_its_prj(read, tmp_path):
    (tmp_path / "dem.prj").write_text(CRS.from_epsg(32617).to_wkt())
    packed = gzip.compress(GRID.encode())
    assert read("dem.asc.gz", packed) == terrain(crs="EPSG:32617")
    with pytest.raises(ValueError, match="truncated"):
        read("dem.asc.gz", packed[:-12])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (" 6.5", "", "holds 5 values"),
        ("6.5", "6.5 7", "holds 7 values"),
        ("6.5", "n/a", "line 8: 'n/a'"),
        ("0 5 6.5", "0,5,6.5", "line 8"),
        ("1234.56789012345", "1,234", "line 7.*thousands"),
        ("yllcorner", "yllcenter", "no yllcorner"),
        ("cellsize 10", "cellsize 0", "cellsize is 0"),
        ("cellsize 10", "cellsize ten", "line 5"),
    ],
)
def test_faulty_ascii_grid(read, old, new, message):
    with pytest.raises(ValueError, match=message):
        read("dem.asc", GRID.replace(old, new))


@pytest.mark.parametrize(
    "content",
    [
        table("{} {} {}"),
        table("{}, {}, {}"),
        "\ufeffSurvey of the valley\n\nX,Y,Z\n" + table("{},{},{}") + ",,\n",
        "x;y;z\r\n" + table("{};{};{}").replace(".", ","),
        "id,Northing (m),Easting (m),Height (m)\n" + table('7,"{1}","{0}",{2}'),
        "# x y z\n" + table("{}\t{}\t{}") + "1005\t2015\tNA\n",
    ],
)
def test_xyz_in_any_order_with_gaps(read, content):
    assert read("dem.xyz", content) == terrain(-9999.5)


def test_xyz_with_a_whole_row_missing(read):
    points = [(x, y, 1) for x in (100, 110) for y in (100, 110, 130)]
    bed = read("dem.xyz", table("{} {} {}", points)).elevation
    np.testing.assert_array_equal(bed[:, 0], [1, 1, np.nan, 1])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (table("{} {} {}") + "1005 2005 3\n", "two values at .1005, 2005"),
        (table("{} {} {}") + "1005 2015\n", "line 6"),
        ("x,y,z\n#REF!,2015,1\n" + table("{},{},{}"), "line 2"),
        (table("{} {} {}") + "1032 2015 1\n", "not a regular grid"),
        (table("{} {} {}", np.random.default_rng(0).random((50, 3))), "not a regular grid"),
        ("x y depth\n" + table("{} {} {}"), "depths"),
        ("x y z", "rows of three numbers"),
    ],
)
def test_faulty_xyz(read, content, message):
    with pytest.raises(ValueError, match=message):
        read("dem.xyz", content)

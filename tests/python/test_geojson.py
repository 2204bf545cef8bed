"""Polygon.read."""

import json
import pickle

import numpy as np
import pytest
from rasterio.warp import transform

import thalweg as tw
from thalweg.scene.data import decode, encode

UTM = "EPSG:32617"
TERRAIN = tw.Terrain(np.zeros((10, 10)), 10, (600_000, 4_400_000), UTM)
EXPECTED = np.zeros((10, 10), bool)
EXPECTED[1:5, 1:6] = EXPECTED[7:9, 6:9] = True
EXPECTED[2:4, 2:3] = False


def box(west, south, east, north, crs):
    x = 600_000 + 10 * np.array([west, east, east, west, west])
    y = 4_400_000 + 10 * np.array([south, south, north, north, south])
    return [[*point, 12.5] for point in zip(*transform(UTM, crs, x, y), strict=True)]


def parts(crs="EPSG:4326"):
    return [[box(1, 1, 6, 5, crs), box(2, 2, 3, 4, crs)], [box(6, 7, 9, 9, crs)]]


def multipolygon(crs="EPSG:4326", name=None):
    named = {"crs": {"type": "name", "properties": {"name": name}}} if name else {}
    return {"type": "MultiPolygon", "coordinates": parts(crs)} | named


def collection():
    shapes = [None] + [{"type": "Polygon", "coordinates": part} for part in parts()]
    features = [{"type": "Feature", "geometry": shape} for shape in shapes]
    return {"type": "FeatureCollection", "features": features}


@pytest.fixture
def save(tmp_path):
    def save(document):
        path = tmp_path / "area.geojson"
        path.write_text(json.dumps(document), encoding="utf-8-sig")
        return path

    return save


@pytest.mark.parametrize("terrain", [None, TERRAIN])
@pytest.mark.parametrize(
    "document",
    [
        multipolygon(),
        collection(),
        multipolygon(name="urn:ogc:def:crs:OGC:1.3:CRS84"),
        multipolygon("EPSG:3857", "urn:ogc:def:crs:EPSG::3857"),
        multipolygon(UTM),
    ],
)
def test_lands_in_the_terrains_crs_and_survives_storage(save, document, terrain):
    polygon, arrays = tw.Polygon.read(save(document), terrain), {}
    stored = json.loads(json.dumps(encode(polygon, arrays)))
    for copy in (polygon, decode(stored, arrays), pickle.loads(pickle.dumps(polygon))):
        assert copy == polygon
        np.testing.assert_array_equal(TERRAIN.mask(copy), EXPECTED)


def test_points_are_metres_given_a_terrain(save):
    polygon = tw.Polygon.read(save(multipolygon()), TERRAIN)
    assert polygon.points[0] == pytest.approx((600_010, 4_400_010), abs=1e-6)


def test_as_where(save):
    rain = tw.Rain(mm_per_hour=3600, where=tw.Polygon.read(save(collection())))
    sim = tw.ShallowWater(TERRAIN, forcing=[rain])
    sim.run(until=1)
    assert sim.budget.rain == pytest.approx(EXPECTED.sum() * 100 * 1e-3)


def test_a_long_side_follows_its_parallel():
    terrain = tw.Terrain(np.zeros((40, 1)), 100, (499_950, 4_981_000), UTM)
    polygon = tw.Polygon([(-83, 44), (-79, 44), (-79, 45), (-83, 45)], crs="EPSG:4326")
    _, (parallel,) = transform("EPSG:4326", UTM, [-81], [45])
    np.testing.assert_array_equal(terrain.mask(polygon)[:, 0], terrain.y < parallel)


def test_across_the_antimeridian():
    terrain = tw.Terrain(np.zeros((1, 4)), 1e5, (-2e5, -5e4), "+proj=tmerc +lon_0=180 +datum=WGS84")
    polygon = tw.Polygon([(179, -1), (-179, -1), (-179, 1), (179, 1)], crs="EPSG:4326")
    assert terrain.mask(polygon).tolist() == [[False, True, True, False]]


def test_a_terrain_with_no_crs(save):
    flume = tw.Terrain(np.zeros((4, 4)))
    path = save({"type": "Polygon", "coordinates": [[[0, 0], [2, 0], [2, 3], [0, 3], [0, 0]]]})
    with pytest.raises(ValueError, match="crs='local'"):
        flume.mask(tw.Polygon.read(path))
    assert flume.mask(tw.Polygon.read(path, crs="local")).sum() == 6


@pytest.mark.parametrize(
    ("document", "message"),
    [
        ({"type": "LineString", "coordinates": [[0, 0], [1, 1]]}, "LineString"),
        ({"type": "FeatureCollection", "features": []}, "no Polygon"),
        ({"type": "Polygon"}, "'coordinates'"),
        ({"type": "Polygon", "coordinates": [[0, 0], [1, 0], [1, 1]]}, "cannot be read"),
        ({"type": "Polygon", "coordinates": [[[40, -105], [41, -105], [41, -104]]]}, "order"),
        (multipolygon(UTM, "EPSG:4326"), "not a longitude"),
        ([1, 2], "cannot be read"),
    ],
)
def test_faulty_files(save, document, message):
    with pytest.raises(ValueError, match=message):
        tw.Polygon.read(save(document))

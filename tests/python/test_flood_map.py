"""The manual's flood map, from files laid out as the USGS and NOAA publish them."""

import re
from pathlib import Path

import numpy as np
import pytest
import rasterio
from pytest import approx
from rasterio.warp import transform

from support import agencies

MANUAL = Path(__file__).parents[2] / "docs/terrain.md"
FLOW = [0, 350, 420, 140, 0, 0, 0, 0, 0]
#: The middle of a hollow, north-east of the gauge and off the middle of the map.
HOLLOW = -77.003, 35.5055


def east_and_north(lon, lat):
    """Metres from the hollow, by the lengths of a degree at 35.5° N."""
    return (lon - HOLLOW[0]) * 90_725, (lat - HOLLOW[1]) * 110_950


def ground(lon, lat):
    """A paraboloid, twice as long as it is wide, whose length points north-east."""
    x, y = east_and_north(lon, lat)
    along, across = 0.8 * x + 0.6 * y, 0.8 * y - 0.6 * x
    return 12 + 1e-4 * along**2 + 4e-4 * across**2


def test_a_flood_map_from_a_usgs_gauge_and_a_noaa_terrain(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    third = 1 / 10800
    lon, lat = -77.008 + third * (np.arange(90) + 0.5), 35.501 + third * (np.arange(72) + 0.5)
    agencies.noaa_coastal("dem.nc", lon, lat, ground(lon, lat[:, None]))
    agencies.usgs_discharge("gauge.rdb", FLOW)
    blocks = re.findall(r"```python\n(.*?)```", MANUAL.read_text(), re.DOTALL)
    names = {}
    with pytest.warns(UserWarning, match="reprojected"):
        exec(next(block for block in blocks if "gauge.rdb" in block), names)

    volume = sum(FLOW) * 900 * 0.3048**3
    assert names["sim"].depth.sum() * 20 * 20 == approx(volume, rel=1e-6)
    with rasterio.open("flood.tif") as file:
        depth = file.read(1)
        assert file.res == (20, 20) and file.transform.e < 0
        rows, columns = np.indices(depth.shape).reshape(2, -1)
        places = transform(file.crs, "EPSG:4326", *file.xy(rows, columns))
    lons, lats = np.reshape(places, (2, *depth.shape))
    # The lake that holds it all: V = π h² / (2 √(a b)) under z = a x² + b y².
    deepest = np.sqrt(volume * 2 * 2e-4 / np.pi)
    lake = np.maximum(12 + deepest - ground(lons, lats), 0)
    x, y = east_and_north(lons, lats)
    # Where the river enters, its own peak is deeper than the lake ever gets.
    still = (lake > 0.1) & (np.hypot(x + 120, y + 90) > 50)
    assert still.sum() > 50 and depth[still] == approx(lake[still], abs=0.03)
    assert depth[lake > 0].sum() * 20 * 20 == approx(volume, rel=0.02)
    weights = depth * (lake > 0)
    assert np.hypot(np.average(x, weights=weights), np.average(y, weights=weights)) < 2
    # The river runs from the gauge, and the ground beyond the lake stays dry.
    assert depth.flat[np.hypot(lons + 77.006, lats - 35.5035).argmin()] > 0.02
    assert not depth[(x > 0) & (y > 0) & (ground(lons, lats) > 12.2 + deepest)].any()

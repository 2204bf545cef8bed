"""Any scene file gives a model, or an error that names the file."""

import json
import tempfile
import tomllib
from datetime import date, datetime, time
from pathlib import Path

import numpy as np
import pytest

import thalweg as tw
from support.properties import for_all, mangled, replaced_within
from support.random_scenes import one_of
from thalweg.scene_file.reader import read_scene

SCENE = """
# Dye and logs in a côte's channel.
[terrain]
elevation = [[0, 0, 0, 0.1, 0.2], [0, 0, 0.1, 0.2, 0.3], [0, 0.1, 0.2, 0.3, 0.4]]
cell_size = 2
crs = "EPSG:32617"

[model]
level = 0.5
manning = 0.03
maxima = true
start_date = 2024-06-01T12:00:00

[boundaries]
west = { kind = "Discharge", m3_per_s = { times = [0, 5], values = [1, 2] }, tracers.salt = 2  }
east = ["Wall", { kind = "Outflow", start = 0.5 }]

[[forcing]]
kind = "Spill"
tracer = "dye"
amount = 3
where = { circle = [3, 3], radius = 2 }

[[forcing]]
kind = "Clouds"
wind = [3, 0]
where = { polygon = [[0, 0], [9, 0], [0, 5]] }

[tracers]
salt = 35
dye = { diffusion = 0.01, decay = 0.001, color = "lime" }

[[bodies]]
kind = "Box"
size = [1, 0.4, 0.2]
position = [3, 3]
density = 600
rotation = 30

[[bodies]]
kind = "Sphere"
radius = 0.2
position = { times = [0, 5], values = [[1, 1], [6, 2]] }
density = 1050

[gauges]
"écluse" = [5, 3]
weir = { line = [[4, 0], [4, 6]] }

[run]
until = 1
every = 0.5

[export]
gauges = "gauges.csv"
tracks = "tracks.csv"
dye = "dye.tif"
"""
ODD_VALUES = (
    True,
    -1,
    0,
    0.5,
    1e300,
    1e-300,
    10**400,
    np.nan,
    np.inf,
    "",
    "text",
    "\0",
    "~nobody!",
)
ODD_VALUES += ([], [[]], [1, "a"], [[1, 2], [3]], {}, {"table": "."}, {"raster": "scene.toml"})
ODD_VALUES += (date(1, 1, 1), time(12), {"lonlat": [0, 0]}, {"times": [0, 1], "values": [0, 1]})
PIECES = (*"\n\"'[]{},.=#-0e\\", "[[", "]]", "nan", "1e400", "kind", "\N{BYTE ORDER MARK}")


def read(data):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "scene.toml").write_bytes(data)
        return read_scene(Path(folder, "scene.toml"), threads=1)


def as_toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f'"{key}" = {as_toml(item)}' for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(as_toml, value)) + "]"
    return json.dumps(value) if isinstance(value, str | bool) else str(value)


def assert_runs_or_is_refused(text):
    try:
        sim = read(text.encode()).model
    except ValueError as error:
        assert "scene.toml: " in str(error)
        return
    try:
        sim.step(2)
    except tw.SimulationError:
        return
    assert (sim.depth[~np.isnan(sim.bed)] >= 0).all()


@for_all(replaced_within(tomllib.loads(SCENE), ODD_VALUES), few=100, many=6000)
def test_a_scene_with_an_odd_value_runs_or_is_refused(document):
    assert_runs_or_is_refused("\n".join(f"{k} = {as_toml(item)}" for k, item in document.items()))


@for_all(mangled(one_of(SCENE), PIECES), few=50, many=4000)
def test_a_mangled_scene_runs_or_is_refused(text):
    assert_runs_or_is_refused(text)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_a_scene_is_the_model_that_python_would_make(encoding):
    sim = read(SCENE.replace("\n", "\r\n").encode(encoding)).model
    assert (list(sim.gauges), sim.start_date) == (["écluse", "weir"], datetime(2024, 6, 1, 12))
    assert sim.boundaries["west"] == tw.Discharge(tw.Series([0, 5], [1, 2]), tracers={"salt": 2})
    assert sim.forcing[0] == tw.Spill("dye", 3, where=tw.Circle((3, 3), 2))
    assert [state.body for state in sim.bodies] == [
        tw.Box((1, 0.4, 0.2), (3, 3), 600, rotation=30),
        tw.Sphere(0.2, tw.Series([0, 5], [(1, 1), (6, 2)]), 1050),
    ]


@pytest.mark.parametrize(
    "line",
    [
        "a = " + "[" * 40 + "]" * 40,
        "a = " + "[" * 100_000,
        "a." * 100_000 + "a = 1",
        "[" + '"a" . ' * 100_000 + "a]",
    ],
    ids=["lists", "open lists", "keys", "sections"],
)
def test_deep_nesting_is_refused(line):
    with pytest.raises(ValueError, match="nested more than 32 deep"):
        read(f"{line}\n{SCENE}".encode())


def test_a_scene_that_is_not_text_is_refused():
    with pytest.raises(ValueError, match="is not text"):
        read(b"\x81\xd8\xd8")


def test_a_scene_past_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "scene.toml").open("wb") as file:
        file.truncate(65_000_000)
    with pytest.raises(ValueError, match="65 MB, and a scene may have 64"):
        read_scene(tmp_path / "scene.toml", None)

"""Bad input gets an error that names the cause, at once, and changes nothing."""

import numpy as np
import pytest

import thalweg as tw
from support.scenes import bits, coast, flat

SHAPE = (18, 26)


def with_one(value):
    values = np.ones(SHAPE)
    values[2, 3] = value
    return values


ASSIGNMENTS = [
    ("depth", -1, "depth must be 0 or more, not -1"),
    ("depth", with_one(-0.5), r"depth is -0.5 at index \[2, 3\]"),
    ("depth", with_one(np.nan), "depth is nan"),
    ("depth", with_one(1e39), "too large"),
    ("depth", np.ones(SHAPE[::-1]), "transpose"),
    ("depth", np.ones(26), r"shape \(26,\)"),
    ("depth", (1, 2), "a tuple is a point"),
    ("depth", "deep", "real numbers"),
    ("depth", np.ones(SHAPE, complex), "real numbers"),
    ("depth", [[1, 2], [3]], "equal length"),
    ("level", np.inf, "finite"),
    ("velocity", 1, r"\(u, v\)"),
    ("velocity", (1, with_one(np.inf)), "velocity is inf"),
    ("manning", -0.03, "manning must be 0 or more"),
    ("manning", with_one(np.inf), "manning is inf"),
    ("boundaries", "wall", r"tw.Wall\(\)"),
    ("boundaries", tw.Outflow, r"write Outflow\(\)"),
    ("boundaries", {"wets": tw.Wall()}, "did you mean 'west'"),
    ("boundaries", {"west": tw.Periodic()}, "both 'west' and 'east'"),
    ("boundaries", {"nodata": tw.Outflow()}, "no NaN area"),
    ("boundaries", {"east": tw.Level(1, where=(101, 201))}, "touches no valid cell"),
    ("boundaries", {"east": tw.Discharge(np.ones(SHAPE))}, "a total"),
    ("forcing", [tw.Rain(1), tw.Wall()], "belongs in boundaries"),
    ("forcing", [tw.Rain(np.ones((2, 2)))], "shape"),
    ("forcing", [tw.Force(1)], r"\(x, y\)"),
    ("forcing", [tw.Source(1, where=(0, 0))], "touches no valid cell.*x from 100 to 126"),
    ("forcing", [tw.Source(1, where=(113, 213))], "touches no valid cell"),
    ("forcing", [tw.Rain(1, where=with_one(-1))], "where is -1"),
    ("forcing", [tw.Rain(1, start="2024-01-01")], "start_date"),
]


@pytest.mark.parametrize(("name", "value", "message"), ASSIGNMENTS)
def test_a_bad_argument(name, value, message):
    with pytest.raises((ValueError, TypeError), match=message):
        coast(**{"level": None, name: value})


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        *ASSIGNMENTS,
        ("bed", with_one(np.nan), "bed is nan"),
        ("bed", np.ones(SHAPE), "outside the domain"),
        ("dept", 1, "did you mean 'depth'"),
        ("time", 5, "no assignable 'time'"),
    ],
)
def test_a_bad_assignment_changes_nothing(name, value, message):
    sim, twin = coast(), coast()
    with pytest.raises((ValueError, TypeError, AttributeError), match=message):
        setattr(sim, name, value)
    for each in (sim, twin):
        each.run(2)
    assert bits(sim) == bits(twin)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: tw.Terrain([1, 2], cell_size=0), "cell_size must be greater than 0"),
        (lambda: tw.Terrain([[1]], cell_size=(1, -1)), "cell_size must be greater than 0"),
        (lambda: tw.Terrain([1, np.inf]), "elevation is inf"),
        (lambda: tw.Terrain([np.nan]), "no valid cell"),
        (lambda: tw.Terrain(np.ones((2, 2, 2))), "1-D or 2-D"),
        (lambda: tw.Terrain([]), "1-D or 2-D"),
        (lambda: tw.Terrain([[1]], crs="EPSG:4326"), "degree"),
        (lambda: tw.Terrain(np.broadcast_to(0.0, (10**6, 10**6))), "8,000.0 GB of memory"),
        (lambda: tw.ShallowWater(np.ones(3)), r"tw.Terrain\("),
        (lambda: tw.ShallowWater(tw.Terrain([0, -3.4e38])), "missing data"),
        (lambda: tw.ShallowWater(flat(3), boundaries={"north": tw.Wall()}), "1-D"),
        (lambda: tw.ShallowWater(flat(3), boundaries=tw.Outflow(0.01)), "manning"),
        (lambda: tw.ShallowWater(flat(3), forcing=tw.Coriolis(45)), "2-D"),
        (lambda: coast(depth=1), "depth or level"),
        (lambda: coast(scheme="roe"), "unknown scheme 'roe'"),
        (lambda: coast(dtype="int32"), "unknown dtype"),
        (lambda: coast(cfl=1.5), "cfl must be at most 1"),
        (lambda: coast(threads=0), "threads must be 1 or more"),
        (lambda: coast(gravity=0), "gravity"),
        (lambda: coast(max_step=-1), "max_step"),
        (lambda: coast(gauges={"far": (0, 0)}), "gauge 'far'.*no valid cell"),
        (lambda: coast(gauges={"dot": tw.Line([(101, 201), (101.1, 201)])}), "longer"),
        (lambda: coast().run(-1), "in the past"),
        (lambda: coast().run(np.inf), "until must be finite"),
        (lambda: coast().frames(1, 0), "every must be greater than 0"),
        (lambda: coast().step(1.5), "whole number"),
        (lambda: tw.Rain(-1), "mm_per_hour is -1"),
        (lambda: tw.Rain(lambda t: t), "Series.from_function"),
        (lambda: tw.Rain(1, duration=-5), "duration"),
        (lambda: tw.Rain(tw.Series([0, 1], [1, -1])), "0 or more"),
        (lambda: tw.GreenAmpt(10, 110, 30), "deficit is 30; it must be 1 or less"),
        (lambda: tw.Series([0, 2, 1], [1, 1, 1]), r"times\[2\] = 1.0 follows 2.0"),
        (lambda: tw.Series([0, 1], [1]), "one value for each"),
        (lambda: tw.Circle((0, 0), 0), "radius"),
        (lambda: tw.Polygon([(0, 0), (1, 1)]), "3 or more"),
    ],
)
def test_a_bad_call(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call()


def test_a_model_larger_than_memory_is_refused_before_it_is_made(monkeypatch):
    terrain = flat((1000, 1000))
    monkeypatch.setattr("thalweg.machine._available_memory", lambda: 20e6)
    with pytest.raises(MemoryError, match="larger cells"):
        tw.ShallowWater(terrain)


def test_a_table_in_the_wrong_unit_is_refused(tmp_path):
    (tmp_path / "rain.csv").write_text("time (s),rain (mm)\n0,1\n600,2\n1200,0\n")
    for use in (tw.Rain, tw.Discharge, tw.Level):
        with pytest.raises(ValueError, match="mm"):
            use(tw.Series.read(tmp_path / "rain.csv"))


def test_friction_cannot_be_taken_from_a_normal_depth_outlet():
    sim = tw.ShallowWater(flat(5), manning=0.03, boundaries=tw.Outflow(slope=0.001))
    with pytest.raises(ValueError, match="needs manning above 0"):
        sim.manning = 0

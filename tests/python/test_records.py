"""Gauges and maxima."""

import shutil
from pathlib import Path

import numpy as np
import pytest
import xarray
from matplotlib.figure import Figure

import thalweg as tw
from support.scenes import OBSERVERS, coast, flat


@pytest.mark.parametrize("dtype", ["float64", "float32"])
def test_gauges_and_maxima_see_every_step(dtype):
    sim = coast(arrival_depth=0.02, dtype=dtype, **OBSERVERS)
    seen = [(sim.time, sim.depth, sim.level, sim.velocity, sim.speed)]
    for _ in range(80):
        sim.step()
        seen.append((sim.time, sim.depth, sim.level, sim.velocity, sim.speed))
    time, depth, level, velocity, speed = map(np.array, zip(*seen, strict=True))
    pier = sim.gauges["pier"]
    np.testing.assert_array_equal([pier.time, pier.depth], [time, depth[:, 6, 2]])
    np.testing.assert_array_equal(pier.velocity, velocity[:, :, 6, 2].T)
    np.testing.assert_allclose(pier.level, level[:, 6, 2], atol=1e-7)
    np.testing.assert_array_equal(sim.max_depth, depth.max(axis=0))
    np.testing.assert_array_equal(sim.max_level, level.max(axis=0))
    np.testing.assert_array_equal(sim.max_speed, speed.max(axis=0))
    np.testing.assert_array_equal(sim.max_depth_speed, (depth * speed).max(axis=0))
    arrival = np.where(depth >= depth[0] + 0.02, time[:, None, None], np.inf).min(axis=0)
    np.testing.assert_allclose(sim.arrival_time, arrival + 0 * sim.bed, rtol=1e-7)
    assert np.isinf(arrival).any()
    assert np.isfinite(arrival).any()
    peak = np.where(depth.max(axis=0) > 0, time[depth.argmax(axis=0)], np.nan).astype(dtype)
    np.testing.assert_array_equal(sim.time_of_max_depth, peak, strict=True)
    assert len(np.unique(peak)) > 10


def test_still_water_was_deepest_at_the_start_and_dry_ground_never():
    sim = tw.ShallowWater(tw.Terrain([0, 1, 3]), level=2, maxima=True)
    sim.step(5)
    np.testing.assert_array_equal(sim.time_of_max_depth, [0, 0, np.nan])
    sim.depth = [2, 1.5, 0]
    np.testing.assert_array_equal(sim.time_of_max_depth, [0, sim.time, np.nan])


def test_the_time_of_the_greatest_depth_goes_on_from_a_file_without_it(tmp_path):
    path = shutil.copy(Path(__file__).with_name("released") / "format-1.vtkhdf", tmp_path)
    sim = tw.load(path)
    before = sim.max_depth
    assert np.isnan(sim.time_of_max_depth).all()
    sim.run(8, path, every=2)
    passed, times = sim.max_depth > before, sim.time_of_max_depth
    assert set(passed[before > 0]) == {False, True}
    np.testing.assert_array_equal(times > 4, passed)
    assert np.isnan(times[~passed]).all()
    np.testing.assert_array_equal(tw.load(path).time_of_max_depth, times)


@pytest.mark.parametrize("tracers", [{}, {"time_of_max_depth": 0.5}])
def test_the_time_of_the_greatest_depth_is_stored_and_shown(tracers, tmp_path):
    sim, name = coast(maxima=True, tracers=tracers), "time_of_max_depth" + "_" * len(tracers)
    sim.run(4, path := tmp_path / "run.vtkhdf")
    times = sim.time_of_max_depth
    np.testing.assert_array_equal([sim.gather(name), sim.to_xarray()[name]], [times, times])
    with xarray.open_dataset(path, engine="h5netcdf", decode_timedelta=False) as file:
        np.testing.assert_array_equal(file[name], np.float32(times))
        assert file[name].attrs["units"] == "s"
        for tracer in tracers:
            np.testing.assert_array_equal(file[tracer][-1], np.float32(sim.tracers[tracer]))
    figure = Figure()
    sim.plot(name, figure.subplots())
    assert figure.axes[1].get_ylabel() == "time of the greatest depth (s)"
    with pytest.raises(ValueError, match="maxima=True"):
        coast(tracers=tracers).gather(name)


def test_the_highest_level_stays_when_the_bed_is_lowered():
    sim = tw.ShallowWater(flat(4, height=2), depth=1, maxima=True)
    sim.step()
    sim.bed = 0
    sim.step()
    np.testing.assert_array_equal([sim.max_level, sim.max_depth], [[3] * 4, [1] * 4])


@pytest.mark.parametrize(
    ("points", "discharge"),
    [
        ([(7, 0), (7, 30)], 2 * 0.5 * 30),
        ([(7, 30), (7, 0)], -2 * 0.5 * 30),
        ([(0, 9), (20, 9)], -2 * 0.25 * 20),
        ([(0, 0), (20, 30)], 2 * (0.5 * 30 - 0.25 * 20)),
        ([(20, -50), (20, 6), (20, 90)], 2 * 0.5 * 30),
        ([(4, 6), (16, 6), (10, 27), (4, 6)], 0),
    ],
)
def test_discharge_through_a_line_is_positive_to_its_right(points, discharge):
    sim = tw.ShallowWater(
        flat((10, 10), (2, 3)),
        depth=2,
        velocity=(0.5, 0.25),
        boundaries=tw.Periodic(),
        gauges={"line": tw.Line(points)},
    )
    sim.step(3)
    np.testing.assert_allclose(sim.gauges["line"].discharge, [discharge] * 4, atol=1e-12)


def test_hydrographs_add_up_to_the_budget_on_steep_ground():
    terrain = tw.Terrain(tw.examples.jacksboro().elevation[100:140, 100:150], 90)
    lines = {"outlet": tw.Line([(0, 0), (4500, 0)]), "middle": tw.Line([(0, 1800), (4500, 1800)])}
    sim = tw.ShallowWater(
        terrain,
        manning=0.05,
        forcing=[tw.Rain(50)],
        boundaries={"south": tw.Outflow()},
        gauges=lines,
    )
    sim.run(1800)
    outlet, middle = (g.discharge[1:] @ np.diff(g.time) for g in sim.gauges.values())
    assert outlet == pytest.approx(sim.budget.outflow, rel=1e-12)
    assert middle == pytest.approx(sim.budget.rain / 2 - sim.depth[20:].sum() * 8100, rel=1e-9)


def test_gauges_export_to_a_table_that_reads_back(tmp_path):
    sim = coast(start_date="2024-06-01", gauges={"=pier, é": (102.5, 210)} | OBSERVERS["gauges"])
    sim.run(2)
    sim.gauges.to_csv(tmp_path / "all.csv")
    header, *rows = (tmp_path / "all.csv").read_text().splitlines()
    assert header.startswith('time (s),date,"\'=pier, é level (m)",')
    assert rows[-1].startswith("2.0,2024-06-01T00:00:02.000,")
    assert [float(row.split(",")[-1]) for row in rows] == sim.gauges["bay"].discharge.tolist()
    sim = coast(**OBSERVERS)
    sim.run(2)
    sim.gauges["pier"].to_csv(tmp_path / "pier.csv")
    level = tw.Series.read(tmp_path / "pier.csv", "level")
    np.testing.assert_array_equal(level.values, sim.gauges["pier"].level)


def test_what_was_not_recorded_says_how_to_get_it():
    with pytest.raises(AttributeError, match="maxima=True"):
        _ = coast().max_depth
    with pytest.raises(KeyError, match="did you mean 'pier'"):
        coast(**OBSERVERS).gauges["peir"]

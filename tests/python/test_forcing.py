"""Forcing and boundaries act where, when and as strongly as they are told."""

from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

import thalweg as tw
from support.scenes import assert_balanced, flat, hills


@pytest.mark.parametrize("scheme", ["staggered", "muscl", "cir"])
def test_a_force_shorter_than_a_step_gives_its_whole_impulse(scheme):
    spike = tw.Series([0, 7, 7.001, 7.002, 50], [(0, 0), (0, 0), (0, 300), (0, 0), (0, 0)])
    sim = tw.ShallowWater(
        flat((4, 4), 100),
        depth=1,
        boundaries=tw.Periodic(),
        forcing=[tw.Force((100, 0), start=3, duration=0.002), tw.Force(spike)],
        scheme=scheme,
    )
    sim.run(50)
    np.testing.assert_allclose(sim.velocity[:, 1, 2], (0.2, 0.3), rtol=1e-9)


def test_a_force_acts_only_where_it_is_put():
    push = tw.Force(2, where=tw.Circle(50, 5), duration=0.1)
    sim = tw.ShallowWater(flat(100), depth=1, forcing=[push], boundaries=tw.Periodic())
    sim.run(0.1)
    assert not sim.velocity[:42].any()
    assert (sim.depth * sim.velocity).sum() == pytest.approx(2 * 0.1 * 10, rel=0.01)


@pytest.mark.parametrize(("interpolation", "millimetres"), [("linear", 13.5), ("step", 24)])
def test_rain_from_a_series_is_its_integral(interpolation, millimetres):
    rain = tw.Series([5000, 5300, 7700], [0, 36, 0], interpolation)
    sim = tw.ShallowWater(hills(cell_size=20), manning=0.05, forcing=[tw.Rain(rain)])
    sim.run(7700)
    assert sim.depth.mean() == pytest.approx(millimetres / 1000, rel=1e-12)


def test_rain_as_a_series_of_maps():
    bed = np.array([[0, np.nan, 0], [np.nan, 0, np.nan]])
    maps = np.array([[[10, 0, 0], [0, 4, 0]], [[0, np.nan, 30], [0, 2, 0]], np.zeros((2, 3))])
    rain = tw.Rain(tw.Series([0, 3600, 7200], maps, "step"))
    sim = tw.ShallowWater(tw.Terrain(bed, 50), forcing=[rain])
    sim.run(7200)
    np.testing.assert_allclose(sim.depth[~np.isnan(bed)], [0.01, 0.03, 0.006], rtol=1e-12)


def test_a_function_is_sampled_once():
    calls = []
    series = tw.Series.from_function(lambda t: calls.append(t) or t * t, until=1, every=0.4)
    np.testing.assert_allclose([series.times, series.values], [calls, np.square(calls)])
    assert calls == [0, 0.4, 0.8, 1]


@pytest.mark.parametrize(
    "where",
    [
        None,
        (3.2, 4.7),
        tw.Circle((9, 9), 4),
        tw.Circle((9.1, 9.1), 0.01),
        tw.Line([(0, 0), (20, 7)]),
        tw.Polygon([(-5, -5), (9, 2), (3, 8)]),
        np.arange(18 * 26).reshape(18, 26),
    ],
    ids=lambda where: type(where).__name__,
)
def test_a_source_is_a_total_however_it_is_spread(where):
    sim = tw.ShallowWater(hills(cell_size=(1, 2)), forcing=[tw.Source(3, where=where, duration=4)])
    sim.run(6)
    assert sim.budget.sources == pytest.approx(12, rel=1e-13)
    assert_balanced(sim)


def test_weights_multiply_rain():
    weights = np.array([1, 0, 0.5])
    sim = tw.ShallowWater(tw.Terrain([0, np.nan, 0]), forcing=[tw.Rain(10, where=weights)])
    sim.run(3600)
    np.testing.assert_allclose(sim.depth[::2], [0.01, 0.005])


def test_a_dry_start_does_not_heap_a_source_in_one_cell():
    sim = tw.ShallowWater(flat(2001), forcing=[tw.Source(0.5, where=1000.5)], maxima=True)
    sim.run(100)
    critical = (0.25**2 / 9.81) ** (1 / 3)
    assert sim.max_depth.max() < 3 * critical


@pytest.mark.parametrize("dtype", ["float64", "float32"])
@pytest.mark.parametrize(
    "sink",
    [tw.Source(-50, where=tw.Circle((4, 4), 9)), tw.Evaporation(1e5), tw.GreenAmpt(1e5, 50, 0.2)],
    ids=repr,
)
def test_a_sink_takes_no_more_than_is_there(sink, dtype):
    sim = tw.ShallowWater(flat((8, 8)), depth=0.5, forcing=[sink], dtype=dtype)
    sim.run(100)
    assert not sim.depth.any()
    assert sim.budget.losses == pytest.approx(32, rel=1e-6)
    assert sim.budget.sources == 0


def test_rain_slower_than_infiltration_never_runs_off():
    sim = tw.ShallowWater(
        hills(), forcing=[tw.Infiltration(30), tw.Rain(29)], boundaries=tw.Outflow(), maxima=True
    )
    sim.run(600)
    assert (sim.budget.outflow, sim.max_depth.max()) == (0, 0)
    assert sim.budget.losses == pytest.approx(sim.budget.rain)


def test_add_starts_now():
    sim = tw.ShallowWater(flat(3))
    sim.run(1000)
    sim.add(tw.Rain(60, duration=60))
    sim.add(tw.Rain(60, start=1500, duration=120))
    sim.run(1100)
    np.testing.assert_allclose(sim.depth, 0.001)
    sim.run(2000)
    np.testing.assert_allclose(sim.depth, 0.003)
    with pytest.warns(UserWarning, match="over already"):
        sim.forcing = [tw.Rain(60, duration=60)]


def test_dates():
    rain = tw.Series(
        ["2024-06-01 01:00", "2024-06-01 02:00", "2024-06-01 09:00"], [6, 0, 0], "step"
    )
    late = tw.Rain(60, start=np.datetime64("2024-06-01T03:00"), duration=timedelta(minutes=1))
    with pytest.raises(ValueError, match="start_date"):
        tw.ShallowWater(flat(3), forcing=[tw.Rain(rain)])
    sim = tw.ShallowWater(flat(3, 90), forcing=[tw.Rain(rain), late], start_date="2024-06-01")
    sim.run(datetime(2024, 6, 1, 1, 30, tzinfo=UTC))
    assert sim.time == 5400
    np.testing.assert_allclose(sim.depth, 0.003)
    with pytest.warns(UserWarning, match="start_date is taken as UTC"):
        sim.run("2024-06-01T06:00+02:00")
    np.testing.assert_allclose(sim.depth, 0.007)


def test_a_clipped_catchment_drains_through_its_rim_but_not_its_holes():
    y, x = np.indices((21, 21))
    bed = np.where(np.hypot(x - 10, y - 10) < 9, 0.0, np.nan)
    holed = np.where((x == 10) & (y == 10), np.nan, 0)
    clipped = tw.ShallowWater(tw.Terrain(bed), depth=1, boundaries=tw.Outflow())
    clipped.run(200)
    assert np.nanmax(clipped.depth) < 0.01
    assert_balanced(clipped)
    holed[0, 0] = np.nan
    closed = tw.ShallowWater(tw.Terrain(holed), depth=1, boundaries={"nodata": tw.Outflow()})
    closed.step()
    assert closed.depth[0, 1] < 1
    assert np.nanmin(closed.depth[5:]) == 1


def test_a_boundary_covers_a_stretch_and_later_entries_win():
    stretch = tw.Line([(0, 4), (0, 12)])
    west = [tw.Discharge(2, where=stretch), tw.Wall(where=tw.Line([(0, 8), (0, 20)]), duration=5)]
    sim = tw.ShallowWater(flat((20, 30)), boundaries={"west": west})
    sim.run(0.01)
    assert np.flatnonzero(sim.depth[:, 0] > 0.004).tolist() == [4, 5, 6, 7]
    sim.run(10)
    assert sim.budget.inflow == pytest.approx(20, rel=1e-13)
    assert_balanced(sim)


def test_a_gate_opens_and_shuts_on_time():
    gate = tw.Outflow(start=10, duration=0.001)
    sim = tw.ShallowWater(flat(50), depth=1, boundaries={"east": gate})
    sim.run(100)
    assert sim.budget.outflow == pytest.approx(0.001 * 8 / 27 * np.sqrt(9.81), rel=1e-6)


def test_a_tide_floods_dry_land_to_its_level():
    tide = tw.Level(tw.Series([0, 1000, 2000, 4000], [-1, -1, 0.5, 0.5]))
    beach = tw.Terrain(np.linspace(0, 1, 40))
    sim = tw.ShallowWater(beach, manning=0.03, boundaries={"west": tide})
    sim.run(4000)
    np.testing.assert_allclose(sim.level[:19], 0.5, atol=0.002)
    assert_balanced(sim)


def test_a_level_may_be_a_map():
    level = np.array([[1.0] * 5, [0] * 5, [2.0] * 5])
    bed = np.array([[0.0] * 5, [np.nan] * 5, [0.0] * 5])
    sim = tw.ShallowWater(tw.Terrain(bed), manning=0.3, boundaries={"west": tw.Level(level)})
    sim.run(500)
    np.testing.assert_allclose(sim.level[::2], level[::2], atol=0.01)


def test_scene_objects_are_immutable_values():
    rain = tw.Rain(np.ones(3), where=tw.Circle(1, 2), duration=5)
    assert rain == tw.Rain([1, 1, 1], where=tw.Circle(1, 2), duration=5) != tw.Rain(1)
    with pytest.raises(AttributeError):
        rain.duration = 6
    with pytest.raises(ValueError, match="read-only"):
        rain.mm_per_hour[0] = 2


def test_regions_pick_the_cells_that_geometry_says():
    terrain = flat((4, 5), (10, 20), origin=(100, 200))

    def cells(region):
        return np.argwhere(terrain.mask(region)).tolist()

    assert cells((112, 245)) == [[2, 1]]
    assert cells((150, 280)) == [[3, 4]]
    assert cells((99, 245)) == []
    assert cells(tw.Circle((125, 230), 11)) == [[1, 1], [1, 2], [1, 3]]
    assert cells(tw.Polygon([(100, 200), (130, 200), (100, 240)])) == [[0, 0], [0, 1], [1, 0]]
    assert cells(tw.Line([(100, 200), (120, 240)])) == [[0, 0], [1, 1]]


@pytest.mark.parametrize("zone", ["", "+02:00"])
def test_dates_without_a_zone_are_in_the_start_dates(tmp_path, zone):
    rows = [f"2024-06-01 {hour}:00{zone},{rate}" for hour, rate in ((12, 6), (13, 0), (14, 0))]
    (tmp_path / "rain.csv").write_text("\n".join(["time,rain (mm/h)", *rows]))
    rain = tw.Rain(tw.Series.read(tmp_path / "rain.csv"))
    sim = tw.ShallowWater(flat(3, 90), forcing=[rain], start_date="2024-06-01 12:00+02:00").copy()
    sim.run("2024-06-01 12:30")
    np.testing.assert_allclose(sim.depth, 0.003)
    assert sim.to_xarray().time == np.datetime64("2024-06-01T10:30")


@pytest.mark.parametrize(
    ("zone", "start_date", "message"),
    [("+02:00", "2024-06-01", "taken as UTC"), ("", "2024-01-06", "after this run")],
)
def test_a_doubtful_start_date_gets_a_warning(zone, start_date, message):
    rain = tw.Rain(tw.Series([f"2024-06-0{day} 12:00{zone}" for day in (1, 2)], [1, 1]))
    with pytest.warns(UserWarning, match=message):
        tw.ShallowWater(flat(3), forcing=[rain], start_date=start_date).run(60)


def test_adding_a_series_that_starts_at_zero_gets_a_warning():
    sim = tw.ShallowWater(flat(3))
    sim.run(1000)
    with pytest.warns(UserWarning, match="add sim.time to its times"):
        sim.add(tw.Rain(tw.Series([0, 1800], [60, 60])))


def test_rain_that_briefly_outruns_a_loss_ponds_even_on_huge_cells():
    rain = tw.Rain(tw.Series([0, 600, 1200], [0, 100, 0]))
    sim = tw.ShallowWater(flat((3, 3), 1000), forcing=[rain, tw.Infiltration(50)])
    sim.run(900)
    np.testing.assert_allclose(sim.depth, 50 / 2 * 600 / 3.6e6, rtol=0.01)


def test_rain_that_overtakes_a_drain_ponds_even_on_huge_cells():
    rain = tw.Rain(tw.Series([0, 3600], [0, 20]))
    ten_mm_per_hour = tw.Source(-25, where=np.ones((3, 3)))
    sim = tw.ShallowWater(flat((3, 3), 1000), forcing=[rain, ten_mm_per_hour])
    sim.run(3600)
    np.testing.assert_allclose(sim.depth, 10 / 2 * 1800 / 3.6e6, rtol=0.01)


def test_a_fast_film_is_not_flung_back_by_an_inlet():
    inlet = {"west": tw.Discharge(1e-6)}
    sim = tw.ShallowWater(flat(5, 5), depth=0.001, velocity=-10, boundaries=inlet, maxima=True)
    sim.run(5)
    assert sim.max_speed.max() <= 10.2


def test_a_wave_on_a_dry_edge_fills_to_its_level():
    beach = tw.Terrain(np.linspace(-5, 1, 50), 20)
    sim = tw.ShallowWater(beach, manning=0.05, boundaries={"west": tw.Wave(0)})
    sim.run(20_000)
    np.testing.assert_allclose(sim.level[:40], 0, atol=0.05)


def test_edits_while_a_wave_passes_do_not_move_the_open_sea():
    pulse = tw.Wave(tw.Series([0, 100, 200, 1e4], [0, 1, 0, 0]))
    beach = tw.Terrain(np.linspace(-5, 1, 50), 20)
    sim = tw.ShallowWater(beach, level=0, manning=0.02, boundaries={"west": pulse})
    sim.run(100)
    sim.boundaries = {"west": pulse, "east": tw.Outflow()}
    sim.depth, sim.velocity = sim.depth * 1.001, 0
    sim.run(5000)
    np.testing.assert_allclose(sim.level[:40], 0, atol=1e-3)


@pytest.mark.parametrize("model", [tw.ShallowWater, tw.PipeErosion])
def test_many_small_sources_step_like_their_map(model):
    rates = np.zeros((40, 40))
    rates[::2, ::2] = 1e-3
    springs = [tw.Source(1e-3, where=(i + 0.5, j + 0.5)) for j, i in np.argwhere(rates)]
    flat = tw.Terrain(np.zeros((40, 40)), cell_size=1)
    many, one = (model(flat, manning=0.03, forcing=f) for f in (springs, tw.Source(rates)))
    many.run(60)
    one.run(60)
    assert many.steps == one.steps
    np.testing.assert_allclose(many.depth, one.depth, rtol=1e-9)


def test_sources_in_one_cell_step_like_their_sum():
    flat = tw.Terrain(np.zeros((9, 9)), cell_size=1)
    parts = [tw.Source(0.01, where=(4.5, 4.5))] * 8, tw.Source(0.08, where=(4.5, 4.5))
    many, one = (tw.ShallowWater(flat, forcing=forcing) for forcing in parts)
    many.step()
    one.step()
    assert many.time == pytest.approx(one.time)


def test_forcings_added_one_by_one_act_as_their_list_does():
    forcing = [
        tw.Evaporation(900),
        tw.Spill("dye", 2, where=(5.5, 5.5), duration=3),
        tw.Source(0.1, where=(3.5, 4.5), tracers={"dye": 2}),
        tw.Pressure(300, where=tw.Circle((4, 4), 2)),
        tw.Clouds((3, 0), 4000, over=tw.Circle((4, 4), 3), cover=3),
        tw.Rain(500, tracers={"dye": 0.5}),
        tw.Evaporation(100),
    ]
    terrain, water = tw.Terrain(np.tile(np.arange(12) / 20, (9, 1))), {"level": 0.4}
    listed = tw.ShallowWater(terrain, tracers={"dye": 1}, forcing=forcing, **water)
    added = tw.ShallowWater(terrain, tracers={"dye": 1}, **water)
    for item in forcing:
        added.add(item)
    for sim in (listed, added):
        sim.run(4)
    np.testing.assert_array_equal(added.depth, listed.depth)
    np.testing.assert_array_equal(added.tracers["dye"], listed.tracers["dye"])

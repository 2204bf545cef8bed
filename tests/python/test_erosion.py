"""What both erosion models promise: the same bits, a run file, plots and clear errors."""

import pickle

import matplotlib.pyplot as plt
import numpy as np
import pytest
import xarray

import thalweg as tw
from support.landforms import assert_soil_kept, plane, soil_bits
from support.scenes import SIDES, assert_balanced, flat


def ground(shape=(140, 150)):
    bed = tw.Terrain.fractal(shape, 1.0, 14.0, seed=1).elevation - 4
    bed[5:9, 6:9] = bed[:3, :4] = np.nan
    return tw.Terrain(bed, (1.0, 1.25), origin=(100, 200))


def pipes(terrain=None, **options):
    terrain = terrain or ground()
    scene = {
        "level": 0,
        "forcing": [tw.Rain(900, duration=9), tw.GreenAmpt(10, 110, 0.3), tw.Clouds((9, 3), 900)],
        "boundaries": {"west": tw.Level(0), "east": tw.Outflow(), "nodata": tw.Absorbing()},
        "speedup": 100,
        "soil_depth": 0.001,
        "hardness": 1 + np.indices(terrain.shape)[0] % 7,
        "creep": 1e-6,
    }
    return tw.PipeErosion(terrain, **scene | options), 6.0


def drops(terrain=None, **options):
    scene = {
        "sea_level": 0,
        "boundaries": {"east": tw.Outflow()},
        "hardness": 3,
        "soil_depth": 0.01,
    }
    return tw.DropletErosion(terrain or ground(), **scene | options), 3000


def plain_drops(**options):
    terrain = tw.Terrain.fractal((200, 60), 1.0, 14.0)
    return tw.DropletErosion(terrain, boundaries=tw.Periodic(), **options), 2000


def periodic_pipes(**options):
    return pipes(boundaries=tw.Periodic(), **options)


SCENES = pytest.mark.parametrize("scene", [pipes, periodic_pipes, drops, plain_drops])


@SCENES
def test_threads_do_not_change_the_bits_and_the_budgets_close(scene):
    results = []
    for threads in (1, 2, 5):
        sim, span = scene(threads=threads)
        sim.run(until=2 * span)
        results.append(soil_bits(sim))
    assert results[0] == results[1] == results[2]
    assert_soil_kept(sim)
    if hasattr(sim, "budget"):
        assert_balanced(sim, 1e-10)


@SCENES
def test_frames_and_a_restart_do_not_change_the_bits(scene, tmp_path):
    (bare, span), (watched, _) = scene(), scene()
    bare.run(until=span)
    watched.run(until=span, output=tmp_path / "run.vtkhdf", every=span / 7)
    twins = [tw.load(tmp_path / "run.vtkhdf"), watched.copy(), pickle.loads(pickle.dumps(watched))]
    for sim in (bare, *twins):
        sim.run(until=2 * span)
        assert soil_bits(sim) == soil_bits(bare)


def test_instruction_sets_give_the_same_bed(monkeypatch):
    beds = set()
    for name in tw._core.instruction_sets():
        monkeypatch.setenv("THALWEG_SIMD", name)
        sim, span = pipes(ground((30, 33)))
        sim.run(until=span)
        beds.add(sim.bed.tobytes())
    assert len(beds) == 1


def test_a_periodic_terrain_erodes_alike_wherever_it_is_cut():
    y, x = np.indices((12, 20)) * np.array([np.pi / 6, np.pi / 10])[:, None, None]
    bed = np.sin(x + y) + np.cos(2 * x) * np.sin(y)
    beds = []
    for shift in ((0, 0), (5, 7)):
        terrain = tw.Terrain(np.roll(bed, shift, (0, 1)))
        sim = tw.PipeErosion(
            terrain, depth=0.2, boundaries=tw.Periodic(), speedup=50, max_step=0.02
        )
        sim.step(30)
        beds.append(np.roll(sim.bed, np.negative(shift), (0, 1)))
    assert np.array_equal(*beds)


@pytest.mark.parametrize("side", SIDES)
@pytest.mark.parametrize("kind", [tw.Outflow(), tw.Outflow(slope=0.1), tw.Level(-20)], ids=repr)
def test_soil_that_leaves_by_any_side_is_counted(side, kind):
    terrain = plane((14, 14), 0.2, {"east": 0, "north": 90, "west": 180, "south": 270}[side])
    sim = tw.PipeErosion(terrain, forcing=tw.Rain(2000), boundaries={side: kind}, speedup=30)
    sim.run(until=60)
    assert sim.soil_budget.outflow > 0.5 * sim.soil_budget.eroded
    assert sim.budget.inflow == 0
    assert_soil_kept(sim)
    assert_balanced(sim, 1e-10)


@pytest.mark.parametrize("shape", [(1,), (9,), (1, 1), (1, 7), (7, 1), (2, 2), (13, 10)])
@pytest.mark.parametrize("edge", [tw.Wall(), tw.Outflow(), tw.Periodic()], ids=repr)
@pytest.mark.parametrize("method", ["pipes", "drops"])
def test_odd_shapes_erode(shape, edge, method):
    sim = tw.erode(tw.Terrain.fractal(shape), method, amount=0.3, boundaries=edge)
    assert np.isfinite(sim.bed).all()
    assert abs(sim.soil_budget.error) < 1e-9


def test_an_edit_between_steps_is_booked():
    sim, span = pipes(ground((30, 33)))
    sim.run(until=span)
    sim.level = 1
    sim.boundaries = tw.Periodic()
    sim.add(tw.Source(1, where=(120, 220)))
    sim.run(until=2 * span)
    sim.boundaries = tw.Outflow()
    sim.run(until=3 * span)
    assert sim.budget.edits > 0
    assert sim.budget.sources == pytest.approx(2 * span)
    assert_balanced(sim, 1e-10)
    assert_soil_kept(sim)


def test_a_drop_speeds_up_downhill_and_picks_up_soil():
    sim = tw.DropletErosion(plane((20, 60), 1.0))
    path = sim.trace((3, 10))
    assert (np.diff(path.speed[:15]) > 0).all()
    assert path.speed[40] == pytest.approx(1, 0.02)
    assert (np.diff(path.load[:40]) > 0).all()
    assert np.diff(path.x[:40]) == pytest.approx(1)
    assert not sim.change.any()
    sim.run(until=5000)
    assert np.isfinite(sim.bed).all()
    assert_soil_kept(sim)


def test_a_drop_lays_soil_down_as_it_slows_and_the_rest_in_a_pit():
    x = np.arange(80)
    valley = tw.Terrain(
        np.tile(np.maximum((60 - x) * 0.02, x - 60) + np.maximum(30 - x, 0), (9, 1))
    )
    path = tw.DropletErosion(valley).trace((2, 4.5))
    arrival = np.argmax(path.x > 60)
    assert (np.diff(path.load[arrival - 20 : arrival]) < 0).all()
    assert path.load[arrival + 2] < 0.2 * path.load[arrival - 2]
    assert path.x.max() < 62


def test_drops_carry_less_as_they_evaporate_and_turn_less_with_inertia():
    slope = plane((9, 90), 0.5)
    wet, dry = (tw.DropletErosion(slope, evaporation=e).trace((2, 4)).load[60] for e in (0, 0.1))
    assert dry < 0.3 * wet
    y, x = np.indices((40, 60))
    gully = tw.Terrain(0.5 * np.abs(y - 20) - 0.1 * x)
    light, heavy = (tw.DropletErosion(gully, inertia=i).trace((5, 5)).y.max() for i in (0, 0.95))
    assert heavy > light + 3


@pytest.mark.parametrize("radius", [1, 2, 5.5])
def test_the_brush_has_its_radius(radius):
    terrain = plane((41, 60), 0.5)
    spring = terrain.mask((10.5, 20.5))
    sim = tw.DropletErosion(terrain, rain=spring, radius=radius, slippage=False, lifetime=20)
    sim.run(until=1)
    assert 2 * radius - 1 <= (sim.eroded[:, 13] > 0).sum() <= 2 * radius + 1


def test_drops_land_by_the_rain_map_and_by_their_seed():
    terrain = plane((60, 30), 0.3)
    rain = np.zeros(terrain.shape)
    rain[5:15], rain[40:50] = 3, 1
    options = {"rain": rain, "slippage": False, "erodibility": 1e-6, "boundaries": tw.Outflow()}
    sims = [tw.DropletErosion(terrain, seed=seed, **options) for seed in (0, 0, 1)]
    for sim in sims:
        sim.run(until=4000)
    assert sims[0].time == 4000
    assert not sims[0].eroded[22:33].any()
    assert sims[0].eroded[:28].sum() / sims[0].eroded[28:].sum() == pytest.approx(3, 0.15)
    assert soil_bits(sims[0]) == soil_bits(sims[1]) != soil_bits(sims[2])


def test_drops_take_nothing_from_the_seabed_and_little_from_rock():
    terrain = plane((20, 60), 0.3)
    sea = tw.DropletErosion(terrain, sea_level=-9, slippage=False)
    rock = tw.DropletErosion(terrain, sea_level=-9, slippage=False, hardness=50)
    for sim in (sea, rock):
        sim.run(until=1500)
    assert not sea.eroded[:, 34:].any()
    assert sea.deposited[:, 31:].any()
    assert rock.eroded.sum() / sea.eroded.sum() == pytest.approx(1 / 50, 0.3)


@pytest.fixture(scope="module", params=["pipes", "drops"])
def island(request):
    return tw.erode(tw.Terrain.fractal(48, island=True), request.param, amount=0.4)


def test_the_eroded_terrain_is_ready_for_another_model(island):
    assert island.terrain.cell_size == island.original_terrain.cell_size
    assert np.allclose(
        island.bed, island.original_terrain.elevation - island.eroded + island.deposited
    )
    assert not island.bed.flags.writeable
    assert np.array_equal(tw.ShallowWater(island.terrain, level=0).bed, island.bed)


def test_the_run_file_holds_the_bed_at_each_frame(island, tmp_path):
    sim = island.copy()
    first = sim.bed
    sim.run(until=2 * sim.time, output=tmp_path / "run.vtkhdf", every=sim.time / 2)
    with xarray.open_dataset(tmp_path / "run.vtkhdf", engine="h5netcdf") as run:
        assert np.allclose(run.bed[0], first, atol=1e-4)
        assert np.allclose(run.eroded[-1], sim.eroded, atol=1e-4)
    assert np.array_equal(sim.to_xarray().deposited, sim.deposited)


def test_every_field_plots(island):
    names = [
        None,
        "before",
        "before_and_after",
        "bed",
        "change",
        "eroded",
        "deposited",
        "soil_depth",
    ]
    if isinstance(island, tw.PipeErosion):
        names += ["depth", "sediment", "mean_depth", "vegetation", "velocity"]
    for name in names:
        ax = island.plot(name)
        assert ax.images
        assert bool(ax.collections) == (name == "velocity")
        plt.close(ax.figure)
    with pytest.raises(ValueError, match="did you mean 'deposited'"):
        island.plot("deposit")


def test_the_mean_depth_is_a_mean_over_time():
    sim = tw.PipeErosion(flat((3, 3)), depth=0.1, forcing=tw.Rain(3600), max_step=0.05)
    sim.run(until=100)
    assert sim.mean_depth == pytest.approx(0.15, 1e-3)


def test_plants_like_damp_gentle_ground_that_is_not_flooded():
    x = np.arange(90)
    terrain = tw.Terrain(np.tile(np.where(x < 60, 0, x - 60.0), (5, 1)))
    depth = np.tile(np.select([x < 15, x < 30, x < 45], [3.0, 0.1, 0.001], 0.1), (5, 1))
    plants = tw.PipeErosion(terrain, depth=depth).vegetation(wet_depth=0.1)[2]
    assert list(plants[[5, 20, 35, 75]]) == pytest.approx([0, 0.5, 1e-4, 0], abs=1e-6)


def test_fractals_have_their_relief_and_an_island_has_sea_all_round():
    hills = tw.Terrain.fractal((40, 70), 5.0, 120, seed=3)
    assert (hills.shape, hills.cell_size) == ((40, 70), (5.0, 5.0))
    assert (hills.elevation.min(), hills.elevation.max()) == (0, 120)
    assert hills == tw.Terrain.fractal((40, 70), 5.0, 120, seed=3) != tw.Terrain.fractal((40, 70))
    for seed in range(30):
        bed = tw.Terrain.fractal((48, 64), 1.0, 10, island=True, seed=seed).elevation
        assert bed.max() == 10
        assert max(bed[[0, -1]].max(), bed[:, [0, -1]].max()) < 0


HILL = plane((6, 8), 0.1)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: tw.PipeErosion(HILL.elevation), "must be a Terrain"),
        (lambda: tw.PipeErosion(HILL, depth=1, level=1), "not both"),
        (lambda: tw.PipeErosion(HILL, manning=0), "need friction"),
        (lambda: tw.PipeErosion(HILL, speedup=0), "speedup must be greater than 0"),
        (lambda: tw.PipeErosion(HILL, erodibility=np.nan), "erodibility must be finite"),
        (lambda: tw.PipeErosion(HILL, hardness=0.5), "loose soil is 1"),
        (lambda: tw.PipeErosion(HILL, hardness=np.ones((8, 6))), "transpose"),
        (lambda: tw.PipeErosion(HILL, soil_depth=-1), "soil_depth must be 0 or more"),
        (lambda: tw.PipeErosion(HILL, repose_degrees=90), "between 0 and 90"),
        (lambda: tw.PipeErosion(HILL, transport="no"), "True or False"),
        (lambda: tw.PipeErosion(HILL, cfl=2), "at most 1"),
        (lambda: tw.PipeErosion(HILL, seed=-1), "seed must be 0 or more"),
        (lambda: tw.PipeErosion(HILL, forcing=tw.Wind((1, 0))), "adds or removes water"),
        (lambda: tw.DropletErosion(HILL, inertia=1), "inertia must be below 1"),
        (lambda: tw.DropletErosion(HILL, radius=0), "radius, in cells, must be 1 or more"),
        (lambda: tw.DropletErosion(HILL, lifetime=2.5), "whole number"),
        (lambda: tw.DropletErosion(HILL, evaporation=2), "evaporation must be 1 or less"),
        (lambda: tw.DropletErosion(HILL, rain=np.zeros((6, 8))), "no drop could land"),
        (lambda: tw.DropletErosion(HILL, boundaries=tw.Level(0)), "pass sea_level="),
        (lambda: tw.DropletErosion(HILL).trace((50, 1)), "no valid cell"),
        (lambda: tw.erode(HILL, "drop"), "did you mean 'drops'"),
        (lambda: tw.erode(HILL, amount=-1), "amount must be 0 or more"),
        (lambda: tw.erode(HILL, wind=(1, 0)), "sea_level"),
        (lambda: tw.Terrain.fractal((4, 4, 4)), "shape must be"),
        (lambda: tw.Terrain.fractal(relief=-1), "relief must be 0 or more"),
        (lambda: tw.Terrain.fractal(10**6), "GB of memory"),
    ],
)
def test_a_bad_parameter_is_named(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call()


def test_a_wave_onto_a_film_stays_near_its_level():
    sim = tw.PipeErosion(
        tw.Terrain(np.zeros(2), cell_size=0.05),
        depth=1e-6,
        boundaries={"east": tw.Wave(0.15)},
        manning=0.005,
    )
    sim.step(300)
    assert 0.1 < sim.depth.max() < 0.6


def test_pipes_see_rising_rain_overtake_infiltration():
    forcing = [tw.Rain(tw.Series([0, 1800], [0, 20])), tw.Infiltration(10)]
    terrain = tw.Terrain(np.zeros((8, 8)), cell_size=1000)
    sim = tw.PipeErosion(terrain, forcing=forcing, slippage=False, threads=1)
    sim.run(1800)
    # The excess grows from 0 to 10 mm/h over the last quarter of an hour.
    assert sim.depth.mean() == pytest.approx(0.5 * 10e-3 * 0.25, rel=0.01)

"""The pipe model against an independent implementation, exact solutions and known faults."""

import numpy as np
import pytest

import thalweg as tw
from support import landforms, numpy_pipes
from support.landforms import assert_soil_kept, plane
from support.scenes import assert_balanced, flat


@pytest.mark.parametrize("changes", [{}, {"slippage": False, "speedup": 2.0}])
def test_it_matches_the_numpy_version(changes):
    terrain = tw.Terrain.fractal((37, 45), 1.0, 6.0, seed=2)
    depth = np.maximum(np.where(terrain.x < 20, 3.2, 0) - terrain.elevation, 0)
    sim, oracle = numpy_pipes.pair(terrain, depth, 3000, **changes)
    for _ in range(60):
        sim.step()
        oracle.step(sim.last_step)
    assert sim.eroded.max() > 1e-4
    for ours, theirs in (
        (sim.depth, oracle.h),
        (sim.sediment, oracle.s),
        (sim.change, oracle.z - terrain.elevation),
    ):
        assert np.abs(ours - theirs).max() < 1e-6 * np.abs(theirs).max()


@pytest.mark.parametrize("altitude", [0, 3000])
def test_a_pond_let_go_in_a_box_keeps_its_soil_and_its_water(altitude):
    terrain = tw.Terrain(plane((64, 64), 0.2).elevation + altitude)
    sim = tw.PipeErosion(terrain, depth=2 * terrain.mask(tw.Circle((12, 32), 8)), speedup=20)
    sim.run(until=60)
    assert sim.deposited.max() > 1e-4
    assert sim.soil_budget.outflow == 0
    assert_soil_kept(sim)
    assert_balanced(sim, 1e-10)


@pytest.mark.parametrize("degrees", [0, 30, 225])
@pytest.mark.parametrize("slope", [0.01, 0.1, 0.5])
def test_steady_runoff_has_mannings_depth_and_runs_downhill(slope, degrees):
    cell_size = (2.0, 2.5) if slope == 0.1 else (2.0, 2.0)
    terrain = plane((50, 50), slope, degrees, cell_size)
    sim = tw.PipeErosion(terrain, forcing=tw.Rain(50), boundaries=tw.Outflow(), erodibility=0)
    sim.run(until=2500 if slope == 0.01 else 1000)
    x, y = np.meshgrid(terrain.x, terrain.y)
    c, s = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    along_x = np.where(c > 0, x, 50 * cell_size[0] - x) / abs(c)
    along_y = np.where(s >= 0, y, 50 * cell_size[1] - y) / max(abs(s), 1e-9)
    exact = (50 / 3.6e6 * np.minimum(along_x, along_y) * 0.03 / np.sqrt(slope)) ** 0.6
    inner = np.s_[5:-5, 5:-5]
    error = np.abs(sim.depth - exact)[inner].sum() / exact[inner].sum()
    u, v = (part[inner].mean() for part in sim.velocity)
    print(f"slope {slope}, {degrees}°: depth off by {error:.1%}")
    assert error < 0.05
    assert np.degrees(np.arctan2(v, u)) % 360 == pytest.approx(degrees, abs=1) or abs(v) < 1e-9
    assert np.hypot(u, v) == pytest.approx(
        (exact[inner] ** (2 / 3)).mean() * slope**0.5 / 0.03, 0.05
    )


@pytest.mark.parametrize("shape", [(100,), (1, 100), (3, 100)])
def test_a_channel_between_walls_reaches_normal_depth(shape):
    terrain = tw.Terrain(np.broadcast_to(-0.002 * np.arange(100), shape), 2.0)
    width = 1 if len(shape) == 1 else 2 * shape[0]
    edges = {"west": tw.Discharge(width), "east": tw.Outflow(slope=0.001)}
    sim = tw.PipeErosion(terrain, boundaries=edges, erodibility=0)
    sim.run(until=4000)
    assert sim.budget.inflow == pytest.approx(4000 * width, 1e-12)
    assert sim.depth[..., 20:80] == pytest.approx(0.969, 0.02)
    assert sim.speed[..., 20:80] == pytest.approx(1 / 0.969, 0.02)


def test_a_torrent_runs_smoothly():
    sim = tw.PipeErosion(
        plane((3, 200), 0.2),
        boundaries={"west": tw.Discharge(0.6), "east": tw.Outflow()},
        erodibility=0,
    )
    sim.run(until=300)
    assert sim.depth[:, 30:-5] == pytest.approx((0.2 * 0.03 / 0.2**0.5) ** 0.6, 0.01)


def test_a_dam_break_with_little_friction_stays_straight_and_calms_down():
    terrain = flat((20, 100))
    depth = np.tile(np.where(terrain.x < 30, 2.0, 0), (20, 1))
    sim = tw.PipeErosion(terrain, depth=depth, manning=0.015, erodibility=0)
    sim.run(until=600)
    assert np.ptp(sim.depth, axis=0).max() < 0.01
    assert np.ptp(sim.depth) < 0.2


def test_clear_water_cuts_at_the_stated_rate_and_rock_at_its_own():
    terrain, edges = plane((1, 60), 0.1), {"west": tw.Discharge(0.04), "east": tw.Outflow()}
    rate = 3e-4 * 0.1 * (0.04**0.5 - 0.01)

    def cut(**layers):
        sim = tw.PipeErosion(terrain, boundaries=edges, transport=False, slippage=False, **layers)
        sim.run(until=200)
        before = sim.bed[0, 30]
        sim.run(until=1200)
        assert not sim.sediment.any()
        assert not sim.deposited.any()
        assert_soil_kept(sim)
        return before - sim.bed[0, 30], sim.eroded[0, 30]

    soft, whole = cut()
    assert soft == pytest.approx(1000 * rate, 0.01)
    assert cut(hardness=10)[0] == pytest.approx(100 * rate, 0.01)
    assert cut(hardness=np.full((1, 60), 4))[0] == pytest.approx(250 * rate, 0.01)
    assert cut(hardness=10, soil_depth=0.002)[1] == pytest.approx(
        0.002 + (whole - 0.002) / 10, 0.01
    )


def lake(**options):
    terrain = tw.Terrain.fractal((32, 32), 1.0, 3.0, seed=5)
    return tw.PipeErosion(terrain, level=2, slippage=False, **options)


def test_a_still_lake_erodes_nothing():
    sim = lake(speedup=1000)
    sim.step(10_000)
    assert not sim.change.any()
    assert sim.speed.max() < 1e-10


def test_ripples_barely_mark_a_lake_bed():
    sim = lake()
    sim.level = 2 + 0.05 * np.sin(np.meshgrid(sim.terrain.x, sim.terrain.y)[0])
    sim.step(10_000)
    print(f"5 cm ripples moved the bed by {np.abs(sim.change).max():.2g} m")
    assert np.abs(sim.change).max() < 1e-3


def test_a_pool_under_a_waterfall_stops_deepening():
    x = np.arange(48)
    terrain = tw.Terrain(np.tile(np.where(x < 12, 6.0, 0) - 0.002 * x, (12, 1)))
    sim = tw.PipeErosion(
        terrain,
        forcing=tw.Source(2, where=tw.Circle((3, 6), 2)),
        boundaries={"east": tw.Outflow()},
        hardness=np.tile(np.where(x < 12, 1e9, 1), (12, 1)),
        speedup=300,
        slippage=False,
    )
    lowest = [frame.bed[:, 12:].min() for frame in sim.frames(until=3000, every=1000)]
    print("lowest bed under the fall:", np.round(lowest, 3))
    assert sim.eroded[:, 12:].max() > 0.01
    assert lowest[-1] > -0.5
    assert lowest[1] - lowest[2] < 0.05 * -lowest[0] + 1e-3
    assert (sim.bed[:, -1].min() - sim.bed[:, 12:].min()) < 0.01


def test_a_spring_fills_a_hollow_spills_and_reaches_the_edge():
    terrain = plane((30, 60), 0.05)
    hollow = terrain.mask(tw.Circle((25, 15), 6))
    terrain = tw.Terrain(terrain.elevation - hollow)
    spring = tw.Source(0.5, where=(5, 15))
    sim = tw.PipeErosion(terrain, forcing=spring, boundaries={"east": tw.Outflow()}, slippage=False)
    sim.run(until=900)
    before = sim.budget.outflow
    sim.run(until=1000)
    assert np.ptp(sim.level[hollow]) < 0.02
    assert sim.depth[hollow].min() > 0.3
    assert sim.budget.outflow - before == pytest.approx(50, 0.01)


def test_a_heap_slumps_to_the_angle_of_repose_and_rock_stands():
    terrain = flat((41, 41))
    heap = tw.Terrain(8.0 * terrain.mask(tw.Circle((20.5, 20.5), 5)))
    sim, rock = (tw.PipeErosion(heap, repose_degrees=30, hardness=value) for value in (1, 1e9))
    for model in (sim, rock):
        model.run(until=3000)
    assert np.abs(np.diff(sim.bed)).max() == pytest.approx(np.tan(np.radians(30)), 0.01)
    assert_soil_kept(sim)
    assert rock.eroded.max() < 1e-4


def test_creep_is_diffusion():
    terrain = flat((8, 64))
    wave = 0.1 * np.tile(np.sin(2 * np.pi * terrain.x / 64), (8, 1))
    sim = tw.PipeErosion(tw.Terrain(wave), boundaries=tw.Periodic(), creep=1e-3, speedup=10)
    sim.run(until=5000)
    assert sim.bed == pytest.approx(wave * np.exp(-50 * (2 * np.pi / 64) ** 2), abs=1e-4)


def test_an_absorbing_edge_lets_a_pulse_out():
    terrain = flat(400)
    pulse = 1 + 0.01 * np.exp(-(((terrain.x - 200) / 30) ** 2))
    sim = tw.PipeErosion(terrain, level=pulse, boundaries=tw.Absorbing(), manning=1e-3)
    sim.run(until=120)
    assert np.abs(sim.level - 1).max() < 0.02 * 0.005


def test_a_wave_comes_in_at_its_own_height():
    times = np.arange(0, 200.0)
    wave = tw.Wave(tw.Series(times, 1 + 0.01 * np.exp(-(((times - 40) / 12) ** 2))))
    sim = tw.PipeErosion(flat(400), level=1, boundaries={"west": wave}, manning=1e-3)
    sim.run(until=90)
    assert sim.level.max() - 1 == pytest.approx(0.01, 0.03)


def test_green_ampt_soaks_what_it_should():
    sim = tw.PipeErosion(flat((4, 4)), forcing=[tw.Rain(100), tw.GreenAmpt(10, 110, 0.3)])
    sim.run(until=1200)
    assert sim.budget.losses / 16 == pytest.approx(0.01661, 0.005)


@pytest.mark.parametrize("method", ["pipes", "drops"])
def test_the_grid_does_not_show_on_a_cone(method):
    ratio, squareness = landforms.grid_bias(tw.erode(landforms.cone(), method).eroded)
    print(f"{method}: axes over diagonals {ratio:.3f}, mean cos 4θ {squareness:.3f}")
    assert ratio == pytest.approx(1, abs=0.1)
    assert abs(squareness) < 0.25


@pytest.fixture(scope="module")
def island():
    return tw.erode(tw.Terrain.fractal(128, island=True))


def test_an_island_keeps_its_soil_and_gets_no_pits_or_spikes(island):
    assert_soil_kept(island)
    assert_balanced(island, 1e-10)
    first = island.original_terrain.elevation
    pit, spike = landforms.pits_and_spikes(island.bed, island.bed > 0)
    assert pit < 0.1 * landforms.pits_and_spikes(first, first > 0)[0]
    assert spike < 10 * np.tan(np.radians(island._ground.repose_degrees))


def test_main_rivers_cut_deepest_and_fans_form_at_the_coast(island):
    first = island.original_terrain.elevation
    upland = first > 0.25 * first.max()
    discharge = (island.depth * island.speed)[upland]
    rivers, films = (discharge > np.percentile(discharge, 95)), (discharge < np.median(discharge))
    assert island.eroded[upland][rivers].mean() > 3 * island.eroded[upland][films].mean()
    assert island.deposited[first < 0].sum() > 0.8 * island.deposited.sum()


def test_halving_the_step_barely_changes_the_eroded_volume(island):
    halved = tw.erode(island.original_terrain, cfl=0.45)
    change = halved.soil_budget.eroded / island.soil_budget.eroded - 1
    print(f"{island.steps} and {halved.steps} steps: eroded volume changes by {change:.2%}")
    assert halved.steps > 1.8 * island.steps
    assert abs(change) < 0.05


def test_the_result_does_not_depend_on_the_scale(island):
    small = tw.erode(tw.Terrain(island.original_terrain.elevation / 16, 10 / 16))
    assert 16 * small.eroded.sum() == pytest.approx(island.eroded.sum(), 0.01)


def test_channel_slope_falls_with_drainage_area():
    terrain = tw.Terrain.fractal(island=True)
    sim = tw.erode(terrain)
    land = (terrain.elevation > 0) & (sim.bed > 0)
    exponent = landforms.concavity(sim.bed, land)
    print(f"slope ∝ area^-{exponent:.2f}")
    assert 0.25 < exponent < 0.7

"""The ground moves, the water goes with it, and the records measure the wave."""

import h5py
import numpy as np
import pytest
from scipy.special import j0

import thalweg as tw
from support.scenes import assert_balanced
from support.seas import G, each_solver, flume, model, on_real_ground


def by_hand(sim, metres):
    sim.bed = sim.bed + metres


def added(sim, metres):
    sim.add(tw.Uplift(metres))


def scheduled(sim, metres):
    sim.forcing = tw.Uplift(metres, start=sim.time)


each_way = pytest.mark.parametrize("lift", [by_hand, added, scheduled])
plain_and_subgrid = pytest.mark.parametrize("subgrid", [1, 2])


@each_way
@plain_and_subgrid
def test_the_sea_returns_to_its_level_after_uplift_at_an_absorbing_edge(lift, subgrid):
    edge = {"west": tw.Absorbing()}
    sim = model(np.full((20, 40), -100.0), 100, level=0, boundaries=edge, subgrid=subgrid)
    sim.run(10)
    lift(sim, flume(1.0 * (np.arange(40) < 5), 20))
    sim.run(3000)
    assert np.abs(sim.level).max() < 0.01
    assert sim.budget.edits == 0
    assert_balanced(sim)


@pytest.mark.parametrize("edge", [tw.Absorbing(), tw.Wave(0), tw.Tide(0)], ids=repr)
@plain_and_subgrid
def test_so_it_does_if_the_bed_is_raised_before_the_first_step(edge, subgrid):
    sim = model(np.full((2, 100), -100.0), 500, level=0, boundaries={"west": edge}, subgrid=subgrid)
    by_hand(sim, np.arange(100) < 10)
    sim.run(20_000)
    assert sim.level.mean() == pytest.approx(0, abs=0.02)


def test_the_highest_level_on_sunken_land_is_the_waters():
    scene = {"manning": 0.03, "maxima": True, "gauges": {"quay": 195}}
    sim = model(np.repeat([-5, 2.0], [18, 2]), 10, level=0, **scene)
    sim.run(10)
    sim.bed = np.minimum(sim.bed, -0.5)
    sim.run(200)
    quay = sim.gauges["quay"]
    assert sim.max_level[-1] == pytest.approx(quay.level[quay.depth > 0].max(), abs=0.01)


@each_way
@plain_and_subgrid
def test_a_wave_arrives_where_uplift_raises_the_sea(lift, subgrid):
    lifted = flume(np.abs(np.arange(200) - 99.5) < 20)
    sides = dict.fromkeys(("west", "east"), tw.Absorbing())
    sim = model(0.0 * lifted - 100, 100, level=0, boundaries=sides, maxima=True, subgrid=subgrid)
    sim.run(10)
    lift(sim, 1.0 * lifted)
    sim.run(600)
    assert sim.max_level[lifted].min() == pytest.approx(1)
    assert sim.arrival_time[lifted] == pytest.approx(10)
    assert sim.arrival_time[0, 180] == pytest.approx(10 + 6000 / np.sqrt(G * 100), rel=0.1)


@each_way
@plain_and_subgrid
@pytest.mark.parametrize("metres", [-1, 1])
def test_dry_land_takes_its_records_with_it(lift, subgrid, metres):
    sim = model(flume(np.linspace(-10, 10, 40)), 100, level=0, maxima=True, subgrid=subgrid)
    sim.run(10)
    lift(sim, metres)
    sim.run(100)
    dry = sim.max_depth == 0
    assert dry.sum() > 20
    assert sim.max_level[dry] == pytest.approx(sim.bed[dry])
    assert np.isinf(sim.arrival_time[dry]).all()
    assert sim.max_level[:, 0] == pytest.approx(max(metres, 0), abs=1e-6)


@on_real_ground
def test_a_floor_that_sinks_slowly_under_the_sea_makes_no_wave(solver):
    sinking = tw.Uplift(flume(-np.exp(-(((np.arange(40) - 20) / 6) ** 2))), duration=300)
    scene = {"boundaries": {"west": tw.Absorbing(), "east": tw.Absorbing()}, "forcing": sinking}
    sim = model(np.full((2, 40), -20.0), 10, level=0, maxima=True, **scene, **solver)
    sim.run(350)
    np.testing.assert_allclose(sim.bed, sinking.metres - 20, atol=1e-12)
    assert sim.max_depth.max() == pytest.approx(21, abs=0.01)
    assert sim.max_level.max() < 0.005
    assert np.isinf(sim.arrival_time).all()


@plain_and_subgrid
@pytest.mark.parametrize(
    ("uplift", "expected"),
    [
        (tw.Uplift(2, start=15), [0, 2, 2, 2]),
        (tw.Uplift(2, start=5, duration=20), [0.5, 1.5, 2, 2]),
        (tw.Uplift(tw.Series([15, 25, 35], [1, 3, -1])), [0, 2, 1, -1]),
        (tw.Uplift(tw.Series([15, 25, 35], [1, 3, -1], "step")), [0, 1, 3, -1]),
        (tw.Uplift(tw.Series([0, 40], [0, 4]), start=15, duration=10), [0, 2, 2.5, 2.5]),
    ],
)
def test_the_bed_follows_in_frames_and_files(uplift, expected, subgrid, tmp_path):
    sim = model(np.zeros((4, 4)), 50, depth=1, forcing=uplift, subgrid=subgrid)
    twin = sim.copy()
    frames = list(sim.frames(40, every=10))[-4:]
    assert [frame.bed[1, 2] for frame in frames] == pytest.approx(expected)
    assert [frame.level[1, 2] - 1 for frame in frames] == pytest.approx(expected)
    twin.run(40, path := tmp_path / "run.vtkhdf", every=10)
    with h5py.File(path) as file:
        assert file["bed"][1:, 1, 2] == pytest.approx(expected)
        assert file.attrs["thalweg_format"] == 4
    sim.forcing = sim.forcing
    sim.run(50)
    sim.forcing = ()
    sim.run(60)
    for each in (sim, sim.copy(), tw.load(path)):
        assert each.terrain.elevation == pytest.approx(np.full((4, 4), expected[-1]))


def test_it_is_added_at_once_and_a_new_bed_replaces_it():
    sim = model(np.zeros(9), level=1)
    sim.add(tw.Uplift(0.5, where=np.arange(9) == 4))
    assert (sim.scheme, sim.bed[4], sim.level[4], sim.forcing) == ("staggered", 0.5, 1.5, ())
    sim.run(1)
    sim.bed = -1
    assert sim.bed.tolist() == sim.copy().bed.tolist() == [-1] * 9


def on_a_grid(metres, times):
    return tw.Gridded(np.multiply.outer(metres, np.ones((2, 2))), times, [0, 200], [0, 200])


@plain_and_subgrid
@pytest.mark.parametrize(
    ("metres", "expected"),
    [
        (on_a_grid(2, None), [2, 2, 2, 2]),
        (on_a_grid([1, 3, -1], [15, 25, 35]), [0, 2, 1, -1]),
        (tw.Stations({(0, 0): 2}), [2, 2, 2, 2]),
        (tw.Stations({(0, 0): tw.Series([15, 25, 35], [1, 3, -1])}), [0, 2, 1, -1]),
        (tw.Stations({(0, 0): tw.Series([15, 25, 35], [1, 3, -1], "step")}), [0, 1, 3, -1]),
    ],
)
def test_one_on_its_own_grid_is_added_and_stays(metres, expected, subgrid):
    sim = model(np.zeros((4, 4)), 50, depth=1, subgrid=subgrid)
    sim.run(5)
    sim.add(tw.Uplift(metres))
    beds = [frame.bed[1, 2] for frame in sim.frames(40, every=10)]
    assert beds[-4:] == pytest.approx(expected)


def test_one_map_with_a_time_needs_a_start():
    with pytest.raises(ValueError, match="one map, for 60 s.*start="):
        tw.Uplift(on_a_grid([2], [60]))


def test_one_that_is_past_is_warned_of():
    sim = model(np.zeros(9), level=1)
    sim.run(5)
    with pytest.warns(UserWarning, match="is over already"):
        sim.forcing = tw.Uplift(1)


def test_float32_keeps_a_slow_rise_at_altitude():
    scene = {"forcing": tw.Uplift(0.01, duration=1000), "dtype": "float32"}
    sim = model(np.r_[np.full(4, 3000.0), 0, 9000], depth=np.r_[0, 0, 0, 0, 1, 0], **scene)
    sim.run(1000)
    assert sim.bed[0] == pytest.approx(3000.01, abs=1e-9)


def slide_wave(xi, time):
    """Liu, Lynett and Synolakis (2003): ζ_tt − (ξ ζ_ξ)_ξ / ξ = h_tt, for h = exp(−(ξ − t)²).

    The forced wave is (h − ξ h_ξ) / 3. A free one, by Hankel's transform, makes it start at rest.
    """

    def forced(xi, time):
        return (1 + 2 * xi * (xi - time)) * np.exp(-((xi - time) ** 2)) / 3

    s, omega = (np.arange(300) + 0.5) * 0.02, (np.arange(600) + 0.5) * 0.03
    transform = j0(np.outer(omega, s)) * s * 0.02
    height = transform @ -forced(s, 0)
    rate = transform @ (s * (6 - 4 * s**2) * np.exp(-(s**2)) / 3)
    free = omega * height * np.cos(omega * time) + rate * np.sin(omega * time)
    return forced(xi, time) + j0(np.outer(xi, omega)) @ free * 0.03


@each_solver
def test_a_slide_on_a_plane_beach(solver):
    """Their beach of 1 in 10 and slide of 100 m, but 0.1 m thick, as their equation is linear."""
    x, thickness, unit = (np.arange(-4, 700) + 0.5) * 10, 0.1, 100 / np.sqrt(G)
    xi, times = np.sqrt(np.maximum(x, 0) / 250), np.linspace(0, 2.5, 126)
    slide = np.array([flume(thickness * np.exp(-((xi - t) ** 2))) for t in times])
    rise = tw.Uplift(tw.Series(times * unit, slide - slide[0]))
    sim = model(slide[0] - 0.1 * x, 10, level=0, forcing=rise, **solver)
    sim.run(2.5 * unit)
    exact = thickness * slide_wave(xi[x > 0], 2.5)
    error = np.abs(sim.level[0, x > 0] - exact).max() / np.abs(exact).max()
    print(f"slide, {solver}: {error:.2%}")
    assert error < 0.03


@plain_and_subgrid
@pytest.mark.parametrize("kind", ["map", "linear", "step"])
def test_an_uplift_at_time_zero_is_like_one_at_any_other(kind, subgrid):
    dome = np.exp(-((np.hypot(*np.mgrid[-17:23, -20:20]) / 3) ** 2))

    def depth(start):
        times = start + np.array([-1, 0, 0.5])
        metres = dome if kind == "map" else tw.Series(times, [0 * dome, dome, 2 * dome], kind)
        quake = tw.Uplift(metres, start=start)
        sim = model(np.zeros_like(dome), level=5, subgrid=subgrid, forcing=[quake], max_step=1 / 64)
        sim.run(until=start + 1)
        return sim.depth

    assert np.ptp(depth(0)) > 0.1
    np.testing.assert_allclose(depth(0), depth(8), rtol=0, atol=1e-12)

"""What must hold in any world of voxels, and the cases that users of such automata have met."""

import numpy as np
import pytest

import thalweg as tw
from support.voxel_worlds import RULES, bits, busy_cave, cave, depths, settle

both_rules = pytest.mark.parametrize("rule", RULES)


def edit_at_random(sim, random):
    """Returns the units that a pour should add."""
    first = random.integers(0, sim.shape)
    ends = np.minimum(first + random.integers(1, 5, 3), sim.shape)
    where = tuple(map(slice, first, ends))
    if (kind := random.integers(4)) < 2:
        (sim.dig, sim.build)[kind](where)
        return 0
    amount, liquid = random.integers(256), (tw.WATER, tw.LAVA)[kind - 2]
    takes = ~sim.solid[where] & np.isin(sim.liquid[where], (0, liquid))
    added = np.minimum(255 - sim.fill[where], amount)[takes].sum(dtype=int)
    sim.pour(where, amount, liquid)
    return added


def held_above_each_layer(sim):
    return np.cumsum(sim.fill.sum(axis=(1, 2), dtype=int)[::-1])


@both_rules
@pytest.mark.parametrize("seed", range(6))
def test_random_caves_with_random_edits(rule, seed):
    boundaries = tw.Outflow() if seed % 3 == 0 else tw.Wall()
    sim = cave(seed, rule=rule, evaporation=seed % 2 == 0, boundaries=boundaries)
    random, given = np.random.default_rng(seed), sim.fill.sum(dtype=int)
    for _ in range(80):
        above, poured = held_above_each_layer(sim), edit_at_random(sim, random)
        above, given = held_above_each_layer(sim) if poured else above, given + poured
        sim.step()
        budget, fill = sim.budget, sim.fill
        assert fill.sum(dtype=int) == budget.stored == given - budget.outflow - budget.losses
        assert budget.error == 0
        assert not fill[sim.solid].any()
        if rule == "classic":
            assert (held_above_each_layer(sim) <= above).all()
    assert (budget.evaporated > 0, budget.outflow > 0) == (seed % 2 == 0, seed % 3 == 0)


@both_rules
@pytest.mark.parametrize("seed", range(3))
def test_sleep_changes_nothing_and_every_cave_settles(rule, seed):
    sleepy = cave(seed, (34, 6, 50), rule=rule, evaporation=seed == 0)
    restless = sleepy.copy()
    for sim in (sleepy, restless):
        random = np.random.default_rng(seed)
        for tick in range(300):
            if tick % 25 == 24:
                edit_at_random(sim, random)
            if sim is restless:
                sim._core.wake_all()
            sim.step()
    assert bits(sleepy) == bits(restless)
    settle(sleepy)


@both_rules
def test_any_number_of_threads_gives_the_same_bits(rule):
    sims = [cave(1, (18, 80, 80), rule=rule, threads=threads) for threads in (1, 2, 3)]
    for sim in sims:
        sim.step(25)
    assert len({bits(sim) for sim in sims}) == 1


def test_the_seed_matters():
    sims = [busy_cave(), busy_cave(seed=1)]
    for sim in sims:
        sim.step(3)
    assert not np.array_equal(sims[0].fill, sims[1].fill)


def test_a_u_bend_finds_one_level_and_is_seen_to_flow():
    sim = tw.examples.u_bend()
    far_leg = np.array([frame.fill[:, :4, 14:18].sum() / 16 for frame in sim.frames(999, 1)])
    legs = depths(sim)[:4, [2, 3, 4, 5, 14, 15, 16, 17]]
    assert np.ptp(legs) <= 1
    assert legs.mean() == (20 * 4 - 3 * 8) / 8 * 255  # the water, less the pipe's, in two legs
    assert sim.awake_chunks == 0
    assert np.abs(np.diff(far_leg)).max() < 255 / 4
    assert np.argmax(far_leg > legs.mean() - 255) > 60


def test_under_the_classic_rule_the_far_leg_fills_only_to_the_pipe():
    assert not settle(tw.examples.u_bend(rule="classic")).fill[5:, :, 14:].any()


@pytest.mark.parametrize("corner", [(12, 12), (0, 0), (3, 20)])
def test_a_column_in_a_basin_settles_flat_and_sleeps(corner):
    sim, (y, x) = tw.VoxelWater(np.zeros((24, 32, 32)), evaporation=False), corner
    sim.pour(np.s_[:20, y : y + 8, x : x + 8])
    sim.step(5)
    assert np.count_nonzero(depths(sim)) <= 18**2  # the front moves a voxel in a tick
    still = settle(sim, 500).fill
    assert np.abs(depths(sim) - 20 * 64 * 255 / 1024).max() < 1
    sim.step(50)
    assert np.array_equal(sim.fill, still)
    assert sim.awake_chunks == 0


def test_a_body_is_levelled_across_sleeping_chunks():
    solid = np.ones((20, 1, 200), bool)
    solid[0] = solid[:, :, [0, -1]] = False
    sim = settle(tw.VoxelWater(solid, fill=255 * (~solid & (np.arange(20) < 3)[:, None, None])))
    sim.pour(np.s_[3:13, :, 0])
    sim.step(10)
    assert sim.awake_chunks <= 4
    assert depths(settle(sim))[0, [0, -1]].tolist() == [8 * 255] * 2


def test_a_spring_fills_a_wide_basin_despite_evaporation():
    sim = tw.VoxelWater(np.zeros((4, 32, 32)), forcing=tw.Spring(255, where=(16, 16)))
    sim.run(2500)
    assert depths(sim).min() > 2 * 255


@both_rules
@pytest.mark.parametrize("centre", [(24, 24), (16, 31)])
def test_spreading_has_no_bias_by_direction_or_at_chunk_borders(rule, centre):
    def moments(y, x, seeds):
        """For each seed: the drift east and north, and the reach along four lines."""
        north, east = np.mgrid[-y : 48 - y, -x : 48 - x]
        for seed in seeds:
            sim = tw.VoxelWater(np.zeros((6, 48, 48)), rule=rule, evaporation=False, seed=seed)
            sim.pour(np.s_[:, y - 1 : y + 2, x - 1 : x + 2])
            sim.step(15)
            shapes = east, north, east**2 - north**2, east * north, east**2 + north**2
            yield [np.average(shape, weights=depths(sim)) for shape in shapes]

    count = 120
    found = np.array(list(moments(*centre, range(count))))
    mean, error = found.mean(axis=0), found.std(axis=0) / np.sqrt(count)
    assert (np.abs(mean[:4]) < 4 * error[:4]).all()
    assert np.hypot(*mean[:2]) < 0.01 * np.sqrt(mean[4])
    elsewhere = np.array(list(moments(23, 25, range(count, 2 * count))))[:, 4].mean()
    assert abs(mean[4] - elsewhere) < 4 * np.sqrt(2) * error[4]


def test_under_pressure_a_flood_spreads_as_a_circle_and_not_as_a_diamond():
    y, x = np.mgrid[-40:41, -40:41]
    wet = np.zeros(x.shape)
    for seed in range(8):
        sim = tw.VoxelWater(np.zeros((16, 81, 81)), evaporation=False, seed=seed)
        sim.pour(np.broadcast_to(np.hypot(x, y) < 4.5, sim.shape))
        sim.step(35)
        wet += depths(sim) > 0
    along_axes, along_diagonals = wet[x * y == 0].sum(), 2**0.5 * wet[abs(x) == abs(y)].sum()
    assert along_axes / along_diagonals == pytest.approx(1, abs=0.1)  # a diamond has 1.41


@both_rules
@pytest.mark.parametrize("hole", [(15, 15, 16), (16, 16, 15)])
def test_digging_on_a_chunk_border_wakes_a_settled_pool(rule, hole):
    z, y, x = hole
    solid = np.zeros((20, 32, 32), bool)
    solid[z] = True
    sim = tw.VoxelWater(solid, rule=rule, evaporation=False)
    sim.pour(np.s_[z + 1, 5:20, 5:20], 200)
    total = settle(sim).budget.stored
    sim.dig(np.s_[z, y, x : x + 1])
    assert sim.awake_chunks
    left = settle(sim, 20_000).fill[z:]
    assert sim.fill.sum() == sim.budget.stored == total
    # What stays is a film: of 2 units at most under pressure, or else rising by 1 in each voxel.
    steps = np.abs(np.mgrid[-y : 32 - y, -x : 32 - x]).sum(axis=0)
    assert (left.sum(axis=0) <= (2 if rule == "pressure" else steps)).all()


def test_air_and_settled_water_sleep():
    sim = tw.VoxelWater(np.zeros((64, 64, 64)))
    assert sim.awake_chunks == 0
    sim.pour(np.s_[:20])
    settle(sim).pour(np.s_[40, 8, 8:9])
    sim.step()
    assert sim.awake_chunks == 1

"""Worlds small enough to work out by hand."""

import numpy as np
import pytest

import thalweg as tw
from support.voxel_worlds import RULES, depths, drawn, rows, settle

both_rules = pytest.mark.parametrize("rule", RULES)


def after(sim, ticks=1):
    sim.step(ticks)
    assert sim.budget.error == 0
    return sim


@both_rules
def test_liquid_below_its_threshold_loses_a_unit_a_tick(rule):
    sim = after(drawn("3 # 4 # L1 # L2", rule=rule, evaporation=True))
    assert rows(sim) == [[2, 0, 4, 0, 0, 0, 2]]
    assert rows(after(sim, 5)) == [[0, 0, 4, 0, 0, 0, 2]]
    assert (sim.budget.evaporated, sim.budget.losses, sim.awake_chunks) == (4, 4, 0)
    assert rows(after(drawn("3", rule=rule), 5)) == [[3]]


def test_only_the_classic_rule_dries_the_top_of_a_pool():
    assert rows(after(drawn("3", "255", rule="classic", evaporation=True), 9)) == [[0], [255]]
    assert rows(after(drawn("3", "255", rule="pressure", evaporation=True), 9)) == [[3], [255]]


@both_rules
def test_as_much_falls_as_fits_one_voxel_a_tick(rule):
    sim = after(drawn("255 # 100 # 9", "255 # 200 # #", ". # # # .", ". # . # .", rule=rule))
    assert rows(sim) == [[0, 0, 45, 0, 9], [255, 0, 255, 0, 0], [255, 0, 0, 0, 0], [0] * 5]
    assert sim.flow[:, :, 0, 0].T.tolist() == [[0, 0, 0], [0, 0, -1], [0, 0, -1], [0, 0, 0]]
    assert rows(after(sim, 3))[2:] == [[255, 0, 0, 0, 0]] * 2
    assert not sim.flow.any()


@both_rules
def test_falling_liquid_does_not_spread(rule):
    assert rows(after(drawn(". 200 .", ". . .", ". . .", rule=rule), 2))[2] == [0, 200, 0]


def test_a_neighbour_gets_a_random_share_of_half_the_difference():
    def given(cell):
        return {rows(after(drawn(f"{cell} .", rule="classic", seed=n)))[0][1] for n in range(150)}

    assert given("64") == set(range(17, 33))
    assert given("L64") == {5, 6, 7, 8}


def test_spreading_sets_the_neighbours_flow_and_clears_its_own():
    sim = tw.VoxelWater(np.zeros((1, 3, 3)), rule="classic")
    sim.pour(np.s_[:, 1, 1])
    east, north, up = after(sim).flow[:, 0]
    assert east.tolist() == [[0, 0, 0], [-1, 0, 1], [0, 0, 0]]
    assert north.tolist() == [[0, -1, 0], [0, 0, 0], [0, 1, 0]]
    assert not up.any()


@pytest.mark.parametrize("turns", range(4))
def test_the_neighbour_ahead_is_served_first(turns):
    # A feeder leads to a crossing. The way ahead gets its share before the sides do.
    solid = np.array([[[1, 0, 1], [0, 0, 0], [1, 0, 1]]])
    feeder = np.rot90([[[0, 0, 0], [1, 0, 0], [0, 0, 0]]], turns, axes=(1, 2))
    got = np.zeros((1, 3, 3))
    for seed in range(100):
        sim = tw.VoxelWater(solid, fill=255 * feeder, rule="classic", seed=seed)
        got += np.rot90(after(sim, 2).fill, -turns, axes=(1, 2))
    ahead, left, right = got[0, 1, 2], got[0, 2, 1], got[0, 0, 1]
    # Each turn leaves 1 − 49/128 of the fill, so the sides get 0.62 and 0.38 of the first share.
    assert (left + right) / ahead == pytest.approx(0.62 + 0.38, abs=0.08)
    assert left / right == pytest.approx(1, abs=0.15)


def test_classic_levelling_stops_at_a_step_of_one_and_pressure_does_not():
    assert rows(after(drawn("9 8 7 6 5", rule="classic"), 9)) == [[9, 8, 7, 6, 5]]
    assert rows(after(drawn("9 8 7 6 5"))) == [[7] * 5]


def test_pressure_moves_a_surface_16_units_a_tick_and_lava_2():
    sim = drawn("255 # .", "255 # .", "255 255 255")
    assert rows(after(sim)) == [[239, 0, 0], [255, 0, 16], [255] * 3]
    assert rows(settle(sim)) == [[0, 0, 0], [255, 0, 255], [255] * 3]
    assert rows(after(drawn("L255 # .", "L255 L255 L255"))) == [[253, 0, 2], [255] * 3]


def test_pools_that_do_not_touch_keep_their_own_levels():
    start = drawn("90 # . # .", "255 # . # 70", "255 # 30 # #")
    assert rows(after(start.copy(), 20)) == rows(start)


def test_a_falling_stream_carries_no_pressure():
    sim = drawn("255 # .", "255 # .", ". # .", ". # .", "255 255 255")
    assert depths(after(sim)).tolist() == [[3 * 255, 255, 255]]


@both_rules
@pytest.mark.parametrize("picture", [("L90 200",), ("L90", "200"), ("200", "L90")])
def test_lava_that_touches_water_is_stone(rule, picture):
    sim = drawn(*picture, rule=rule)
    was_lava = sim.liquid == tw.LAVA
    assert np.array_equal(after(sim).solid, was_lava)
    assert (sim.budget.solidified, sim.budget.stored) == (90, 200)


def test_falling_drips_of_lava_make_stone_in_proportion():
    solid = np.zeros((3, 80, 80), bool)
    solid[:, ::2] = solid[:, :, ::2] = True
    sim = tw.VoxelWater(solid)
    sim.pour(np.s_[:1])
    sim.pour(np.s_[2:], 16, tw.LAVA)
    assert after(sim, 2).budget.solidified == 16 * 1600
    assert sim.solid[1, 1::2, 1::2].mean() == pytest.approx(16 / 64, abs=0.035)  # 3 deviations


@both_rules
def test_lava_spreads_more_slowly(rule):
    def spread(liquid):
        sim = tw.VoxelWater(np.zeros((4, 1, 81)), rule=rule, evaporation=False)
        sim.pour(np.s_[:, :, 38:43], liquid=liquid)
        return np.average(np.abs(np.arange(81) - 40), weights=depths(after(sim, 30))[0])

    assert spread(tw.LAVA) < 0.7 * spread(tw.WATER)


def test_springs_give_their_rate_while_they_act():
    forcing = [
        tw.Spring(2.5, where=np.s_[0, 0, :1], start=2, duration=4),
        tw.Spring(tw.Series([0, 10], [0, 20]), tw.LAVA, where=np.s_[0, 0, 2:3]),
        tw.Source(8 * 3 / 255, where=(9, 1)),
        tw.Drain(7, where=np.s_[0, 0, 6:]),
    ]
    sim = drawn(". # . # . # 30", ". # . # # # #", forcing=[], cell_size=2)
    with pytest.warns(UserWarning, match="Drain.* is all in rock"):
        sim.forcing = forcing
    sim.forcing = [*forcing[:3], tw.Drain(7, where=np.s_[1, 0, 6:])]
    assert rows(after(sim, 10)) == [[0, 0, 0, 0, 30, 0, 0], [10, 0, 100, 0, 0, 0, 0]]
    assert sim.liquid[0, 0, 2] == tw.LAVA
    assert (sim.budget.sources, sim.budget.drained) == (140, 30)


def test_a_source_is_a_spring_or_a_drain_in_cubic_metres():
    forcing = [tw.Source(0.2, where=np.s_[0, 0, :1]), tw.Source(-0.2, where=np.s_[0, 0, 2:])]
    assert rows(after(drawn(". # 200", forcing=forcing).copy(), 2)) == [[102, 0, 98]]


def test_a_spring_is_shared_by_weight_and_add_starts_it_now():
    sim = after(drawn(". # ."), 3)
    sim.add(tw.Spring(40, where=[[[1, 0, 3]]], duration=2))
    assert rows(after(sim, 9)) == [[20, 0, 60]]


def test_a_drowned_spring_wells_up_only_under_pressure():
    for rule, expected in (("classic", [[0], [255]]), ("pressure", [[145], [255]])):
        sim = drawn(".", ".", rule=rule, forcing=tw.Spring(100, where=np.s_[:1]))
        assert rows(after(sim, 4)) == expected


@both_rules
@pytest.mark.parametrize("side", ["west", "east", "south", "north"])
def test_a_pond_runs_off_an_open_edge_and_no_other(rule, side):
    solid = np.zeros((1, 5, 7), bool)
    solid[:, 2] = solid[:, :, 3] = True
    sim = tw.VoxelWater(solid, fill=200, rule=rule, boundaries={side: tw.Outflow(start=10)})
    assert after(sim, 10).budget.outflow == sim.awake_chunks == 0
    expected = 200 * ~solid[0]
    half = {"west": np.s_[:, :3], "east": np.s_[:, 3:], "south": np.s_[:2], "north": np.s_[2:]}
    expected[half[side]] = 0
    assert np.array_equal(depths(after(sim, 200)), expected)
    assert sim.budget.outflow > 0.9 * 200 * 12


def test_pouring_fills_what_room_there_is():
    sim = drawn("200 # . L9")
    sim.pour(np.s_[:], 100)
    assert rows(sim) == [[255, 0, 100, 0]]
    assert sim.solid.ravel().tolist() == [False, True, False, True]
    assert (sim.budget.edits, sim.budget.solidified, sim.budget.error) == (155, 9, 0)


def test_building_moves_water_aside_or_books_it():
    sim = drawn(". . .", "20 100 30")
    sim.build(np.s_[0, :, 1])
    assert rows(sim) == [[0, 0, 0], [70, 0, 80]]
    sim = drawn(". . .", "255 100 250")
    sim.build(np.s_[0, :, 1])
    assert rows(sim) == [[50, 0, 45], [255, 0, 255]]
    sim = drawn(". . .", "255 100 250", rule="classic")
    sim.build(np.s_[0, :, 1])
    assert rows(sim) == [[0, 0, 0], [255, 0, 255]]
    assert (sim.budget.buried, sim.budget.error) == (95, 0)


def test_splashes_are_the_moves_over_the_threshold_in_the_last_tick():
    sim = drawn("33 # 32 # L255", ". # . # .", splash_threshold=32)
    assert sim.splashes.size == 0
    assert after(sim).splashes.tolist() == [(0, 0, 0, tw.WATER, 33), (4, 0, 0, tw.LAVA, 255)]
    assert after(sim).splashes.size == 0
    sim = after(drawn("255 .", rule="classic"))
    (splash,) = sim.splashes
    assert (splash.x, splash.y, splash.z, splash.amount) == (1, 0, 0, sim.fill[0, 0, 1])
    assert after(drawn("255 # .", "255 255 255", splash_threshold=0)).splashes.tolist() == [
        (2, 0, 1, tw.WATER, 16)
    ]

"""Which scheme a model takes, and how edits reach the staggered one's faces."""

import pickle

import h5py
import numpy as np
import pytest

import thalweg as tw

Y, X = np.indices((12, 20))
HILLS = 0.2 * np.sin(0.7 * X) * np.cos(0.9 * Y)
HUMP = 1 + 0.2 * np.exp(-((X - 6) ** 2 + (Y - 5) ** 2) / 8)


def stirred(bed=HILLS, **options):
    sim = tw.ShallowWater(tw.Terrain(bed), level=HUMP, **options)
    sim.run(1)
    return sim


def assert_go_on_alike(sim, other):
    for model in (sim, other):
        model.run(3)
    np.testing.assert_array_equal(sim.depth, other.depth)
    np.testing.assert_array_equal(sim.velocity, other.velocity)


@pytest.mark.parametrize(
    ("bed", "scheme"),
    [
        (0 * HILLS - 3, "muscl"),
        (np.zeros(5), "muscl"),
        (HILLS, "staggered"),
        (np.arange(5) / 1000, "staggered"),
        (np.where(X + Y, 0, np.nan), "staggered"),
        (np.where(X + Y == 9, np.nan, 0), "staggered"),
    ],
)
def test_the_default_follows_the_bed(bed, scheme):
    assert tw.ShallowWater(tw.Terrain(bed)).scheme == scheme
    assert tw.ShallowWater(tw.Terrain(bed), scheme="muscl").scheme == "muscl"


@pytest.mark.parametrize(("given", "then"), [("auto", "staggered"), ("muscl", "muscl")])
def test_a_bed_that_becomes_rough(given, then, tmp_path):
    sim = stirred(0 * HILLS, scheme=given)
    sim.save(tmp_path / "level.vtkhdf")
    loaded, velocity = tw.load(tmp_path / "level.vtkhdf"), sim.velocity
    sim.bed = loaded.bed = HILLS
    assert sim.scheme == loaded.scheme == then
    np.testing.assert_array_equal(sim.velocity, velocity)
    assert_go_on_alike(sim, loaded)
    sim.bed = 0
    assert sim.scheme == pickle.loads(pickle.dumps(sim)).scheme == then


def test_only_staggered_runs_have_a_new_format(tmp_path):
    path, sim = tmp_path / "run.vtkhdf", stirred(0 * HILLS)
    for bed, version in (0, 1), (HILLS, 3):
        sim.bed = bed
        sim.run(sim.time + 1, path, every=1)
        with h5py.File(path) as file:
            assert file.attrs["thalweg_format"] == version


@pytest.mark.parametrize("dtype", ["float64", "float32"])
@pytest.mark.parametrize("boundaries", [tw.Wall(), tw.Periodic(), tw.Absorbing()], ids=repr)
def test_assigning_the_same_water_changes_nothing(boundaries, dtype):
    sim, other = (stirred(boundaries=boundaries, dtype=dtype) for _ in range(2))
    sim.velocity = sim.velocity
    sim.depth = sim.depth
    assert_go_on_alike(sim, other)


def test_an_assigned_velocity_is_read_back_and_moves_the_water():
    sim = stirred(0 * HILLS, scheme="staggered", boundaries=tw.Periodic())
    sim.depth, sim.velocity = 1, (0.3, -0.2)
    np.testing.assert_array_equal(sim.velocity[:, 3, 4], (0.3, -0.2))
    sim.run(5)
    np.testing.assert_allclose(sim.velocity[0], 0.3, rtol=1e-14)
    sim.velocity = 0
    sim.run(6)
    assert not sim.speed.any()


@pytest.mark.parametrize("boundary", [tw.Absorbing(), tw.Periodic()], ids=repr)
def test_an_even_current_at_an_angle_stays_even(boundary):
    sim = tw.ShallowWater(
        tw.Terrain(0 * HILLS),
        depth=1,
        velocity=(0.5, -0.3),
        boundaries=boundary,
        scheme="staggered",
    )
    sim.run(20)
    np.testing.assert_allclose(sim.depth, 1, rtol=1e-12)
    np.testing.assert_allclose(sim.velocity[1], -0.3, rtol=1e-12)


def test_a_flume_between_walls_is_a_line_of_cells():
    def run(shaped):
        sim = tw.ShallowWater(
            tw.Terrain(shaped(HILLS[0])),
            level=shaped(HUMP[5] - 0.9),
            manning=0.03,
            boundaries={"west": tw.Level(0.3), "east": tw.Outflow()},
        )
        sim.run(10)
        return sim.depth

    flume = run(lambda row: np.tile(row, (4, 1)))
    np.testing.assert_allclose(flume, np.tile(run(np.asarray), (4, 1)), atol=1e-13)


@pytest.mark.parametrize("axis", [0, 1])
def test_films_on_steps_at_an_open_edge_mirror_to_the_bit(axis):
    random = np.random.default_rng(0)
    bed, depth = (np.moveaxis(random.random((6, 40)), 0, axis) ** power for power in (1, 4))
    bed *= 3

    def run(turn):
        sim = tw.ShallowWater(
            tw.Terrain(turn(bed)), depth=turn(depth), boundaries=tw.Wave(2), cfl=1
        )
        sim.step(30)
        return turn(sim.depth)

    np.testing.assert_array_equal(run(lambda values: np.flip(values, axis)), run(np.asarray))

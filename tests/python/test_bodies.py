"""Bodies against Archimedes, and what they do to the water."""

import numpy as np
import pytest

import thalweg as tw
from support.body_scenes import held_at, tank, tilt_of, wake_of


@pytest.mark.parametrize("density", [50, 500, 900])
@pytest.mark.parametrize("side", [0.15, 1.5])
def test_a_dropped_box_comes_to_rest_at_its_draught_and_raises_the_level(side, density):
    height = side / 3
    sim = tank(tw.Box((side, side, height), (3.1, 2.8, 1 + height), density, rotation=25))
    sim.run(150)
    box, level, draught = sim.bodies[0], sim.level.mean(), height * density / 1000
    assert level - (box.position[2] - height / 2) == pytest.approx(draught, rel=0.01)
    assert level - 1 == pytest.approx(side**2 * draught / 36, rel=0.02)
    rising = np.abs(sim.tracks[0].velocity[2])
    assert rising[-200:].max() < 0.002 * rising.max()
    assert sim.depth.mean() == pytest.approx(1, rel=1e-14)


def test_a_sphere_floats_with_the_cap_that_weighs_as_much():
    sim = tank(tw.Sphere(0.5, (3, 3, 1.6), 300))
    sim.run(100)
    cap = sim.level.mean() - (sim.bodies[0].position[2] - 0.5)
    assert np.pi * cap**2 * (0.5 - cap / 3) == pytest.approx(0.3 * np.pi / 6, rel=0.01)


def test_a_point_on_the_map_sets_a_body_afloat_or_aground():
    bodies = [
        tw.Box((1, 1, 0.4), (1, 1), 250),
        tw.Box(0.5, (3, 3), 2000),
        tw.Sphere(0.3, (5, 5), 500),
    ]
    heights = [state.position[2] for state in tank(*bodies).bodies]
    assert heights == pytest.approx([1.1, 0.25, 1])


def test_a_flat_box_rights_itself():
    sim = tank(tw.Box((1.6, 1.2, 0.25), (3, 3, 1), 500, rotation=(60, 20, 0)))
    sim.run(40)
    assert tilt_of(sim.bodies[0]) < 0.5


@pytest.mark.parametrize(("density", "heel"), [(100, 0), (500, 45)])
def test_a_square_log_floats_flat_or_on_edge_as_its_metacentre_says(density, heel):
    sim = tank(tw.Box((2, 0.4, 0.4), (3, 3), density, rotation=(15, 0, 0)))
    sim.run(40)
    assert tilt_of(sim.bodies[0]) == pytest.approx(heel, abs=1)


def test_a_dense_box_sinks_and_rests():
    sim = tank(tw.Box((1, 0.7, 0.4), (3, 3, 1.5), 2500, rotation=(30, 20, 10)))
    sim.run(20)
    box = sim.bodies[0]
    assert box.position[2] == pytest.approx(0.2, abs=1e-3) and tilt_of(box) < 0.1
    assert np.linalg.norm(box.velocity + box.spin) < 1e-6
    assert sim.level.mean() - 1 == pytest.approx(0.28 / 36, rel=0.02)


def test_a_body_falls_freely_through_the_air():
    sim = tank(tw.Sphere(0.2, (1, 3, 9), 500, velocity=(2, 0, 1)))
    sim.run(1)
    assert sim.bodies[0].position == pytest.approx((3, 3, 10 - 9.81 / 2))


@pytest.mark.parametrize("manning", [0, 0.03])
@pytest.mark.parametrize("side", [0.3, 1.5])
def test_a_free_body_ends_at_the_speed_of_the_stream(side, manning):
    bed = np.tile(-(manning**2) * 0.5 * np.arange(160), (24, 1))
    sim = tw.ShallowWater(
        tw.Terrain(bed, 0.5),
        depth=1,
        velocity=(1, 0),
        manning=manning,
        boundaries={"west": tw.Absorbing(), "east": tw.Absorbing()},
        bodies=tw.Box((side, side, side / 3), (5, 6), 500),
    )
    sim.run(60)
    assert sim.bodies[0].velocity[0] == pytest.approx(1, rel=0.02)


def test_a_body_keeps_pace_with_water_that_a_force_drives_round_a_loop():
    scene = {"forcing": tw.Force((0.02, 0)), "boundaries": tw.Periodic()}
    sim = tank(tw.Sphere(0.1, (3, 3), 500), **scene)
    sim.run(40)
    assert sim.bodies[0].velocity[0] == pytest.approx(0.8, rel=0.01)
    assert sim.bodies[0].position[0] == pytest.approx((3 + 16) % 6, abs=0.15)


def test_a_dropped_body_makes_rings_that_run_at_the_speed_of_waves():
    sim = tank(tw.Sphere(0.5, (10, 10, 1.6), 700, velocity=(0, 0, -2)), cells=(80, 80))
    radii = []
    for time in (1.2, 2.2):
        sim.run(time)
        rise = sim.level - 1
        radii.append(rise[40, 40:].argmax() * 0.25)
        assert rise[40:, 40].max() == pytest.approx(rise[40, 40:].max(), rel=0.05)
    assert rise.max() > 0.005
    assert radii[1] - radii[0] == pytest.approx(np.sqrt(9.81), abs=0.3)


def test_a_towed_body_makes_a_mach_wedge():
    angle, height = wake_of(froude=2)
    assert 0.005 < height < 0.05
    assert angle == pytest.approx(30, abs=3)


def test_a_body_that_spans_a_flume_feeds_no_waves():
    pier = tw.Box((2, 0.35, 0.6), held_at(5, 0.2, 1), 500)
    sim = tank(pier, cells=(4, 120), cell_size=0.1)
    swings = []
    for time in (10, 200):
        sim.run(time)
        swings.append(np.ptp([frame.level for frame in sim.frames(time + 4, 0.2)], axis=0).max())
    assert swings[1] < 0.1 * swings[0]


def test_a_body_runs_aground_rests_and_floats_off_again():
    tide = [tw.Source(-1, duration=33), tw.Source(1, start=50, duration=33)]
    sim = tank(tw.Box((1, 1, 0.5), (3, 3), 600), forcing=tide)
    sim.run(50)
    assert sim.bodies[0].position[2] == pytest.approx(0.25, abs=1e-3)
    assert np.linalg.norm(sim.bodies[0].velocity) < 1e-6
    sim.run(110)
    assert sim.bodies[0].position[2] == pytest.approx(sim.level.mean() - 0.05, abs=3e-3)


def test_a_lake_behind_a_dyke_lifts_nothing():
    bed = np.zeros((12, 24))
    bed[:, 11] = 3
    depth = np.tile(np.arange(24) < 11, (12, 1)) * 2.0
    sim = tw.ShallowWater(tw.Terrain(bed, 0.25), depth=depth, bodies=tw.Box(1, (3.7, 1.5), 100))
    sim.run(3)
    assert sim.bodies[0].position == pytest.approx((3.7, 1.5, 0.5), abs=2e-3)


def test_a_boat_follows_its_path_turns_with_it_and_floats():
    path = tw.Series([0, 6, 14], [(1, 1), (4, 1), (4, 5)])
    sim = tank(tw.Box((0.8, 0.4, 0.2), path, 500))
    sim.run(3)
    assert sim.bodies[0].position[:2] == pytest.approx((2.5, 1))
    sim.run(30)
    assert sim.bodies[0].position == pytest.approx((4, 5, sim.level.mean()), abs=3e-3)
    assert sim.bodies[0].rotation == pytest.approx((0, 0, 90), abs=0.01)


def test_a_wader_walks_down_the_bed():
    terrain = tw.Terrain(np.tile(1 - 0.05 * (np.arange(24) + 0.5), (12, 1)), 0.25)
    wader = tw.Box((0.3, 0.4, 1.8), tw.Series([0, 8], [(1, 1.5), (5, 1.5)]), 1050)
    sim = tw.ShallowWater(terrain, level=0.7, bodies=wader)
    sim.run(8)
    x, _, z = sim.tracks[0].position
    np.testing.assert_allclose(z - 0.9, 1 - 0.2 * (x - 0.15), atol=0.02)

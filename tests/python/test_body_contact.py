"""Bodies against the ground, the walls and each other."""

import itertools

import numpy as np
import pytest

import thalweg as tw
from support.body_scenes import tank, tilt_of


def corners_of(state):
    signs = np.array(list(itertools.product((-0.5, 0.5), repeat=3)))
    return (signs * state.body.size) @ state.orientation.T + state.position


def on_slope(slope, body):
    bed = np.tile(-slope * 0.25 * (np.arange(60) + 0.5), (12, 1))
    return tw.ShallowWater(tw.Terrain(bed, 0.25), bodies=body)


@pytest.mark.parametrize("slope", [0.4, 0.7])
def test_a_box_holds_or_slides_by_coulombs_law(slope):
    angle = np.arctan(slope)
    sim = on_slope(slope, tw.Box((1, 1, 0.3), (2, 1.5), 600, rotation=(0, np.degrees(angle), 0)))
    sim.run(2)
    gain = 9.81 * max(np.sin(angle) - 0.5 * np.cos(angle), 0)
    assert np.linalg.norm(sim.bodies[0].velocity) == pytest.approx(2 * gain, rel=0.01, abs=1e-4)


def test_a_sliding_ball_ends_rolling_at_five_sevenths_of_its_speed():
    sim = on_slope(0, tw.Sphere(0.5, (2, 1.5), 600, velocity=(1, 0)))
    sim.run(0.15)
    ball = sim.bodies[0]
    assert ball.velocity[0] == pytest.approx(5 / 7, rel=0.01)
    assert ball.spin[1] * 0.5 == pytest.approx(ball.velocity[0], rel=0.01)


@pytest.mark.parametrize("first", ["box", "sphere"])
@pytest.mark.parametrize("second", ["box", "sphere"])
def test_a_collision_keeps_the_momentum(first, second):
    def make(shape, x, density, speed):
        kind, size = (tw.Box, 0.6) if shape == "box" else (tw.Sphere, 0.3)
        return kind(size, (x, 3, 20), density, velocity=(speed, 0))

    bodies = make(first, 1, 600, 4), make(second, 3, 200, -1)
    sim = tank(*bodies, depth=0)
    sim.run(0.6)
    masses = [body.density * body.volume for body in bodies]
    shared = np.average([4, -1], weights=masses)
    assert [state.velocity[0] for state in sim.bodies] == pytest.approx([shared] * 2, abs=1e-5)
    assert sim.bodies[1].position[0] - sim.bodies[0].position[0] == pytest.approx(0.6, abs=2e-3)


def test_crossed_logs_stack():
    logs = [tw.Box((3, 0.4, 0.4), (3, 3, 0.3 + 0.5 * k), 600, rotation=70 * k) for k in range(3)]
    sim = tank(*logs, depth=0)
    sim.run(5)
    assert [state.position[2] for state in sim.bodies] == pytest.approx([0.2, 0.6, 1], abs=5e-3)
    assert max(map(tilt_of, sim.bodies)) < 0.5


def test_logs_that_meet_edge_to_edge_do_not_pass_through():
    lower = tw.Box((3, 0.4, 0.4), tw.Series([0, 1], [(3, 3, 2)] * 2), 600, rotation=(45, 0, 0))
    sim = tank(lower, tw.Box((3, 0.4, 0.4), (3, 3, 3), 600, rotation=(45, 0, 90)), depth=0)
    sim.run(0.5)
    assert sim.bodies[1].position[2] == pytest.approx(2 + 0.4 * np.sqrt(2), abs=2e-3)


def test_a_rock_holds_up_the_middle_of_a_slab():
    bed = np.zeros((25, 25))
    bed[12, 12] = 0.5
    sim = tw.ShallowWater(tw.Terrain(bed, 0.2), bodies=tw.Box((3, 3, 0.2), (2.5, 2.5, 1), 600))
    sim.run(0.5)
    assert sim.bodies[0].position[2] == pytest.approx(0.6, abs=2e-3)


@pytest.mark.parametrize("shift", [0, 1e-9, 2e-9, 0.01, 0.1])
def test_walls_stop_what_is_thrown_at_them(shift):
    throws = [(9, 7), (-12, 3), (2, -15), (-8, -8)]
    boxes = [
        tw.Box((0.9, 0.4, 0.3), (1.5 + k + shift, 3), 700, velocity=throw, rotation=80)
        for k, throw in enumerate(throws)
    ]
    sim = tank(*boxes, tw.Sphere(0.3, (3, 5), 700, velocity=(0, 20)))
    nearest = 3.0
    for frame in sim.frames(3, 0.03):
        places = np.concatenate([corners_of(state)[:, :2] for state in frame.bodies[:4]])
        nearest = min(nearest, places.min(), 6 - places.max())
        assert frame.bodies[4].position[1] < 5.71
    assert abs(nearest) < 0.02


def test_the_stream_pins_a_log_on_a_pillar_and_carries_a_ball_out():
    bed = np.zeros((25, 40))
    bed[11:14, 20:22] = np.nan
    sim = tw.ShallowWater(
        tw.Terrain(bed, 0.25),
        depth=1,
        velocity=(0.7, 0),
        boundaries={"west": tw.Absorbing(), "east": tw.Absorbing()},
        bodies=[tw.Box((0.4, 2, 0.2), (3, 3.125), 500), tw.Sphere(0.2, (6, 1), 500)],
    )
    sim.run(12)
    log, ball = sim.bodies
    assert corners_of(log)[:, 0].max() == pytest.approx(5, abs=0.05) and not log.has_left
    assert ball.has_left and ball.position[0] == pytest.approx(10, abs=0.1)
    assert sim.tracks[1].time[-1] < 12


def test_a_boat_shoves_a_ball_along_and_bodies_meet_across_a_periodic_edge():
    boat = tw.Box((0.5, 2, 0.6), tw.Series([0, 4], [(4, 3, 1), (5.9, 3, 1)]), 500)
    sim = tank(boat, tw.Sphere(0.2, (4.6, 3), 500), boundaries=tw.Periodic())
    sim.run(4)
    assert 0.345 < sim.bodies[1].position[0] < 1

"""What must hold in any scene: no negative depth, no NaN, closed budgets and exact restarts."""

import tempfile
from pathlib import Path

import numpy as np
from hypothesis import strategies as st

import thalweg as tw
from support.properties import for_all
from support.random_scenes import drop_scenes, pipe_scenes, shallow_scenes, voxel_scenes
from support.voxel_worlds import bits

STEPS = st.integers(1, 40)
#: Of a budget's error, as a share of all that it counts.
ROUNDING = {"float64": 1e-12, "float32": 1e-5}


def assert_numbers_inside(sim, *fields):
    outside = np.isnan(sim.bed)
    for values in fields:
        assert np.isfinite(values[..., ~outside]).all()
        assert np.isnan(values[..., outside]).all()


def total(budget):
    return sum(map(abs, vars(budget).values()))


def assert_water_is_sound(sim, tolerance):
    assert_numbers_inside(sim, sim.depth, sim.level, sim.velocity)
    assert np.nanmin(sim.depth) >= 0
    assert abs(sim.budget.error) <= tolerance * total(sim.budget)
    volume = np.nansum(sim.depth, dtype=float) * np.prod(sim.terrain.cell_size)
    assert abs(volume - sim.budget.stored) <= tolerance * total(sim.budget)


def assert_soil_is_sound(sim):
    np.testing.assert_array_equal(np.isnan(sim.bed), np.isnan(sim.original_terrain.elevation))
    assert_numbers_inside(sim, sim.bed, sim.soil_depth)
    assert np.nanmin(sim.soil_depth) >= 0
    # Each step rounds each cell's elevation.
    ground = np.nansum(np.abs(sim.bed)) * np.prod(sim.terrain.cell_size)
    budget = sim.soil_budget
    assert abs(budget.error) <= 1e-10 * (budget.eroded + budget.deposited) + 1e-14 * ground


def stepped_with_a_restart(sim, before, after, fields):
    """Checks that a run through a file, on other threads, has the same bits in all its fields."""
    sim.step(before)
    with tempfile.TemporaryDirectory() as folder:
        sim.save(Path(folder, "run.vtkhdf"))
        resumed = tw.load(Path(folder, "run.vtkhdf"), threads=3)
    for each in (sim, resumed):
        each.step(after)
    assert resumed.time == sim.time
    np.testing.assert_equal(fields(resumed), fields(sim))
    return sim


def shallow_fields(sim):
    bodies = [(b.position, b.orientation, b.velocity, b.spin, b.has_left) for b in sim.bodies]
    records = sim.max_speed, sim.arrival_time, sim.gauges["pier"].level
    things = dict(sim.tracers), sim.tracer_budgets, bodies, [t.position for t in sim.tracks]
    return sim.depth, sim.velocity, sim.budget, *records, *things


def check_shallow_water(scene, before, after):
    sim = tw.ShallowWater(**scene, threads=1)
    stepped_with_a_restart(sim, before, after, shallow_fields)
    assert_water_is_sound(sim, ROUNDING[scene["dtype"]])
    assert_numbers_inside(sim, sim.max_depth, sim.max_speed, *sim.tracers.values())
    assert not (sim.depth > sim.max_depth).any()
    for name, budget in sim.tracer_budgets.items():
        # A flood over a film rounds at the film's concentration, which starts at up to 1.
        assert abs(budget.error) <= ROUNDING[scene["dtype"]] * (total(budget) + total(sim.budget))
        values = sim.tracers[name]
        assert np.nanmin(values) >= -ROUNDING[scene["dtype"]] * max(np.nanmax(values), 1)
    for state in sim.bodies:
        assert np.isfinite([*state.position, *state.velocity, *state.spin]).all()
        assert 0 <= state.displacement <= state.body.volume * (1 + 1e-9)
        np.testing.assert_allclose(state.orientation @ state.orientation.T, np.eye(3), atol=1e-9)


@for_all(shallow_scenes(), STEPS, STEPS, few=25, many=1500)
def test_shallow_water(scene, before, after):
    check_shallow_water(scene, before, after)


@for_all(shallow_scenes(tracers=True), STEPS, STEPS, few=15, many=1000)
def test_shallow_water_with_tracers(scene, before, after):
    check_shallow_water(scene, before, after)


@for_all(shallow_scenes(tracers=True, bodies=True), STEPS, STEPS, few=15, many=1000)
def test_shallow_water_with_bodies(scene, before, after):
    check_shallow_water(scene, before, after)


@for_all(pipe_scenes(), STEPS, STEPS, few=20, many=1500)
def test_pipes(scene, before, after):
    def fields(sim):
        water = sim.depth, sim.velocity, sim.mean_depth, sim.budget
        return *water, sim.bed, sim.sediment, sim.soil_depth, sim.soil_budget

    sim = stepped_with_a_restart(tw.PipeErosion(**scene, threads=1), before, after, fields)
    assert_water_is_sound(sim, 1e-10)
    assert_soil_is_sound(sim)
    assert_numbers_inside(sim, sim.sediment, sim.mean_depth, sim.vegetation())
    assert np.nanmin(sim.sediment) >= 0


@for_all(drop_scenes(), st.integers(1, 6), st.integers(1, 6), few=15, many=1000)
def test_drops(scene, before, after):
    def fields(sim):
        return sim.bed, sim.soil_depth, sim.soil_budget

    sim = stepped_with_a_restart(tw.DropletErosion(**scene, threads=1), before, after, fields)
    assert_soil_is_sound(sim)


@for_all(voxel_scenes(), STEPS, STEPS, few=15, many=1000)
def test_voxels(scene, before, after):
    sim = stepped_with_a_restart(tw.VoxelWater(**scene, threads=1), before, after, bits)
    assert sim.budget.error == 0
    assert sim.budget.initial == scene["fill"].sum()
    assert sim.budget.stored == sim.fill.sum(dtype=int)
    assert not sim.fill[sim.solid].any()
    assert sim.solid[scene["solid"]].all()

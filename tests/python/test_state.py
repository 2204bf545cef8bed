"""Fields, assignment between steps, the budget and step control."""

import threading

import numpy as np
import pytest

import thalweg as tw
from support import processes
from support.scenes import G, assert_balanced, bits, coast, flat, hills
from thalweg import _core


def test_fields_are_read_only_snapshots():
    sim = coast()
    fields = {name: getattr(sim, name) for name in ("depth", "level", "velocity", "speed", "bed")}
    copies = {name: field.copy() for name, field in fields.items()}
    sim.run(5)
    for name, field in fields.items():
        np.testing.assert_array_equal(field, copies[name])
        assert np.isnan(getattr(sim, name)[..., 8, 12]).all()
        with pytest.raises(ValueError, match="read-only"):
            field[0] = 1


def test_level_is_the_bed_where_it_is_dry():
    sim = tw.ShallowWater(tw.Terrain([0, 1, 3.5]), level=2, velocity=4)
    assert sim.level.tolist() == [2, 2, 3.5]
    assert sim.velocity.tolist() == [4, 4, 0]


@pytest.mark.parametrize(
    "form",
    [
        np.asfortranarray,
        np.ndarray.tolist,
        np.ma.asarray,
        lambda a: a.astype(">i2"),
        lambda a: a.astype(np.float16),
        lambda a: np.repeat(a, 2, axis=1)[:, ::2],
    ],
)
def test_any_real_array_will_do(form):
    values = np.arange(12.0).reshape(3, 4)
    sim = tw.ShallowWater(tw.Terrain(form(values)), depth=form(values), manning=form(values))
    np.testing.assert_array_equal(sim.level, 2 * values)


def test_inputs_are_copied():
    values = np.ones((3, 4))
    sim = tw.ShallowWater(tw.Terrain(values), forcing=[tw.Rain(values, where=values)])
    values *= 7
    sim.run(3600)
    np.testing.assert_allclose(sim.level, 1.001)


def test_edits_are_booked():
    sim = tw.ShallowWater(flat((4, 5), (2, 3)), depth=1, velocity=(0.5, 0))
    sim.depth = 3
    assert (sim.budget.initial, sim.budget.edits, sim.budget.stored) == (120, 240, 360)
    np.testing.assert_array_equal(sim.velocity[0], 0.5)
    sim.run(2)
    sim.level = 0.5
    assert sim.budget.edits == pytest.approx(-60)
    assert_balanced(sim)


def test_assigning_the_same_values_changes_nothing():
    sim, twin = coast(), coast()
    for each in (sim, twin):
        each.run(3)
    sim.depth, sim.velocity = sim.depth, sim.velocity
    sim.manning, sim.forcing = sim.manning, sim.forcing
    for each in (sim, twin):
        each.run(8)
    assert bits(sim) == bits(twin)


def test_a_breach_keeps_the_depth_and_lets_the_water_out():
    bed = np.where(np.arange(30) == 10, 2.0, 0)
    terrain = tw.Terrain(bed)
    sim = tw.ShallowWater(terrain, depth=(np.arange(30) < 10) * 1.0, manning=0.05)
    sim.run(10)
    before = sim.depth
    assert not before[10:].any()
    sim.bed = 0
    np.testing.assert_array_equal(sim.depth, before)
    sim.run(2000)
    np.testing.assert_allclose(sim.depth, 1 / 3, atol=0.01)
    assert (terrain.elevation[10], sim.terrain.elevation[10]) == (2, 0)


def test_boundaries_and_friction_can_change_between_steps():
    sim = tw.ShallowWater(flat((6, 6)), depth=1, velocity=(1, 1), boundaries=tw.Periodic())
    sim.run(5)
    np.testing.assert_array_equal(sim.velocity, 1)
    sim.manning = np.full((6, 6), 0.1)
    sim.run(10)
    assert sim.speed.max() < 1
    sim.boundaries = tw.Wall()
    sim.run(15)
    assert sim.depth.std() > 1e-3
    assert sim.budget.stored == pytest.approx(36, rel=1e-14)
    sim.boundaries = {"north": tw.Outflow()}
    sim.run(20)
    assert sim.budget.outflow > 10
    assert_balanced(sim)


def test_an_absorbing_sea_follows_a_level_that_is_assigned():
    sim = tw.ShallowWater(hills(), boundaries=tw.Absorbing())
    sim.run(1)
    sim.level = 0.6
    sim.step(200)
    assert sim.speed.max() < 1e-12


def test_steps_follow_cfl_and_max_step():
    sim = tw.ShallowWater(flat((4, 4), (3, 2)), depth=4, velocity=(0, 1), cfl=0.5, gravity=1)
    sim.step()
    assert (sim.steps, sim.last_step) == (1, pytest.approx(0.5 * 2 / (1 + 2)))
    sim = tw.ShallowWater(flat(4, 100), depth=1, max_step=0.1)
    sim.run(1)
    assert (sim.steps, sim.time) == (10, 1)


def test_a_dry_idle_model_keeps_a_finite_clock():
    sim = tw.ShallowWater(hills())
    sim.step(5000)
    assert sim.time == 5000
    sim.run(1e9)
    assert sim.steps == 5001


def test_cir_shows_its_volume_error_at_a_bore():
    cir, default = (tw.examples.dam_break(scheme=scheme) for scheme in ("cir", "muscl"))
    for sim in (cir, default):
        sim.run(6)
    assert cir.budget.error == pytest.approx(cir.depth.sum() * 0.025 - 0.03)
    assert abs(cir.budget.error) > 1e-4 * cir.budget.initial
    assert_balanced(default, 1e-14)


def test_cir_points_to_the_default_when_a_cell_runs_dry():
    terrain = tw.Terrain(np.linspace(0, 1, 50), origin=1000)
    with pytest.raises(ValueError, match="dry.*muscl"):
        tw.ShallowWater(terrain, level=0.5, scheme="cir")
    sim = tw.ShallowWater(terrain, depth=0.1, scheme="cir")
    for _ in range(2):
        with pytest.raises(tw.SimulationError, match=r"t = \d.* x = 10[0-4]\d.5 m.*dry.*muscl"):
            sim.run(1000)
    sim.level = 2
    sim.run(sim.time + 1)
    assert sim.depth.min() > 0


@pytest.mark.parametrize("scheme", ["staggered", "muscl"])
def test_nan_cells_are_walls(scheme):
    inner = np.random.default_rng(0).uniform(0.5, 1, (7, 9))
    framed = tw.Terrain(np.pad(np.zeros((7, 9)), (2, 20), constant_values=np.nan))
    plain = tw.ShallowWater(flat((7, 9)), depth=inner, scheme=scheme)
    holed = tw.ShallowWater(framed, depth=np.pad(inner, (2, 20)), scheme=scheme)
    for sim in (plain, holed):
        sim.run(5)
    np.testing.assert_array_equal(holed.depth[2:9, 2:11], plain.depth)


def test_periodic_edges_have_no_seam():
    random = np.random.default_rng(0)
    bed, depth = random.uniform(0, 0.2, (2, 19, 37))
    bed[random.random(bed.shape) < 0.05] = np.nan
    results = []
    for shift in ((0, 0), (7, 20)):
        sim = tw.ShallowWater(
            tw.Terrain(np.roll(bed, shift, (0, 1))),
            depth=np.roll(depth, shift, (0, 1)),
            manning=np.roll(depth / 4, shift, (0, 1)),
            forcing=tw.Force((0.1, 0.2), where=np.roll(depth, shift, (0, 1))),
            boundaries=tw.Periodic(),
        )
        sim.run(10)
        results.append(np.roll(sim.depth, np.negative(shift), (0, 1)))
    np.testing.assert_array_equal(*results)


def test_a_row_in_2d_flows_as_in_1d():
    line = tw.examples.dam_break()
    column = tw.ShallowWater(flat((400, 1), 0.025), depth=line.depth[:, None])
    for sim in (line, column):
        sim.run(6)
    np.testing.assert_array_equal(column.depth[:, 0], line.depth)
    assert column.velocity[1].max() == line.velocity.max() < 2 * np.sqrt(G * 0.005)


@pytest.mark.parametrize("dtype", ["float64", "float32"])
def test_threads_and_instruction_sets_give_the_same_bits(dtype, monkeypatch):
    def run(threads):
        sim = tw.examples.storm(threads=threads, dtype=dtype)
        sim.step(20)
        return bits(sim)

    serial = run(1)
    assert run(2) == run(5) == serial
    for name in _core.instruction_sets():
        monkeypatch.setenv("THALWEG_SIMD", name)
        assert run(2)[:4] == serial[:4]
    monkeypatch.setenv("THALWEG_SIMD", "mmx")
    with pytest.raises(ValueError, match="mmx"):
        run(1)


def test_threads_work_in_a_process_forked_after_a_run():
    printed = processes.run("""
        import multiprocessing
        sim = tw.examples.radial_dam_break(256, threads=2)
        sim.step(5)
        def go_on(_):
            sim.step(5)
            return scenes.bits(sim)
        with multiprocessing.get_context("fork").Pool(1) as pool:
            print(pool.map(go_on, [0]) == [go_on(0)])
    """)
    assert printed == "True\n"


def test_python_threads_run_beside_a_model_but_cannot_share_it():
    sim = tw.examples.radial_dam_break(256, threads=1)
    runner = threading.Thread(target=sim.step, args=(300,))
    runner.start()
    seen = set()
    while runner.is_alive() and len(seen) < 40:
        seen.add(sim.steps)
    with pytest.raises(RuntimeError, match="another thread"):
        sim.depth = 1
    runner.join()
    # Without the GIL released, only the few steps at which the core returns could be seen.
    assert len(seen) == 40

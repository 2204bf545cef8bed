"""Structures keep the water's books, and go through restarts, ranks, files and pictures."""

import csv
import pickle
from itertools import pairwise
from pathlib import Path

import h5py
import numpy as np
import pytest
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

import thalweg as tw
from support import ranks
from support.structure_cases import flat, left_of, ponds, slanted, state_of, town
from thalweg.cli import main
from thalweg.render.painters.structures import meshes_of
from thalweg.render.sources.file_source import FileSource

ROOT = Path(__file__).parents[2]
# Rough ground under rain brings warnings that are the subgrid's own tests' concern.
pytestmark = pytest.mark.filterwarnings("ignore:rain may run off", "ignore:a wall has a gap")
each_stepper = pytest.mark.parametrize("subgrid", [1, 3])
each_dtype = pytest.mark.parametrize("dtype", ["float64", "float32"])


@each_stepper
@each_dtype
def test_budgets_close_with_every_structure_at_work(subgrid, dtype):
    sim = town(subgrid=subgrid, dtype=dtype)
    sim.run(40)
    for name, record in sim.structures.items():
        assert np.abs(record.discharge).max() > 0.05, name
    share = 1e-12 if dtype == "float64" else 2e-6
    for budget in (sim.budget, *sim.tracer_budgets.values()):
        assert abs(budget.error) <= share * budget.initial
    drain = sim.structures["drain"]
    assert sim.budget.losses == pytest.approx(np.diff(drain.time) @ drain.discharge[1:], rel=1e-6)
    assert np.nanmin(sim.depth) >= 0
    dye = sim.tracers["dye"]
    assert -share <= np.nanmin(dye) <= np.nanmax(dye) <= 1 + share


@each_stepper
@each_dtype
def test_threads_frames_and_restarts_leave_the_bits(subgrid, dtype, tmp_path):
    plain, saved = (town(subgrid=subgrid, dtype=dtype, threads=n) for n in (1, 2))
    plain.run(2.5)
    plain.run(9)
    saved.run(2.5, tmp_path / "run.vtkhdf", every=1)
    for resumed in (tw.load(tmp_path / "run.vtkhdf"), pickle.loads(pickle.dumps(saved)), saved):
        resumed.run(9)
        np.testing.assert_equal(state_of(resumed), state_of(plain))
    with h5py.File(tmp_path / "run.vtkhdf") as file:
        assert file.attrs["thalweg_format"] == 4


_SPLIT = """
    from support.structure_cases import state_of, town

    def run(k, comm):
        sim = town(comm, subgrid=k, dtype="float32" if k == 1 else "float64")
        sim.run(3)
        sim.bed = sim.bed - 0.01
        sim.add(tw.Uplift(0.1, where=tw.Circle((40, 40), 25), duration=2))
        sim.run(4)
        sim = sim.copy()
        sim.run(10)
        return state_of(sim)

    for k in (1, 2):
        split = run(k, comm)
        if comm.rank == 0:
            np.testing.assert_equal(split, run(k, None))
"""


@pytest.mark.parametrize("count", [2, pytest.param(5, marks=pytest.mark.slow)])
def test_strips_give_the_bits_of_the_whole(count, tmp_path):
    ranks.run(count, *ranks.script(_SPLIT), cwd=tmp_path)


def test_the_pinned_file_goes_on():
    """The file is this scene, saved at 2 s."""
    sim = tw.load(ROOT / "tests/python/released/format-4-structures.vtkhdf")
    scene = town(subgrid=3, dtype="float32", maxima=False, gauge_every=0.5)
    assert [r.structure for r in sim.structures.values()] == [
        r.structure for r in scene.structures.values()
    ]
    scene.run(2)
    for field in ("time", "discharge", "upstream", "downstream"):
        records = (getattr(model.structures["pipe"], field) for model in (sim, scene))
        np.testing.assert_allclose(*records, atol=0.02)
    for model in (sim, scene):
        model.run(4)
    np.testing.assert_allclose(sim.depth, scene.depth, atol=0.02)


@pytest.mark.parametrize("subgrid", [1, 2, 5, 8])
@pytest.mark.parametrize("degrees", [0, 27, 45, 90, 118, 200])
def test_not_a_drop_passes_below_a_crest(degrees, subgrid):
    rough = np.random.default_rng(degrees).uniform(0, 0.6, (41, 47))
    terrain = tw.Terrain(rough, 2)
    a, b = slanted(terrain, degrees)
    wet = left_of(terrain, a, b)
    sim = tw.ShallowWater(
        terrain,
        depth=wet * (1.5 - rough),
        velocity=(0.4, -0.3),
        manning=0.03,
        forcing=tw.Rain(500, where=1.0 * wet),
        tracers={"dye": tw.Tracer(1, diffusion=1)},
        structures={"wall": tw.Weir([a, b], 2.5)},
        subgrid=subgrid,
        maxima=True,
    )
    sim.run(15)
    assert not sim.max_depth[~wet].any()
    assert sim.depth[wet].min() > 0.3


@pytest.mark.parametrize("subgrid", [5, 8])
def test_no_subgrid_cell_holds_ground_on_both_sides_of_a_line(subgrid):
    for seed in range(55, 115):
        terrain = tw.Terrain(np.random.default_rng(seed).uniform(0, 0.6, (41, 47)), 2)
        a, b = slanted(terrain, np.random.default_rng(seed).uniform(0, 360))
        wet, wall = left_of(terrain, a, b), {"wall": tw.Weir([a, b], 2.5)}
        depth = wet * (1.5 - terrain.elevation)
        sim = tw.ShallowWater(terrain, depth=depth, structures=wall, subgrid=subgrid)
        np.testing.assert_allclose(sim.depth, depth, atol=0.05, err_msg=str(seed))


@pytest.mark.parametrize("subgrid", [1, 4, 8])
@pytest.mark.parametrize("radius", [3, 7, 15])
def test_a_ring_levee_keeps_its_ground_dry(radius, subgrid):
    terrain = flat(48, 48, 1)
    turn = np.linspace(0, 2 * np.pi, 25) % (2 * np.pi)
    ring = np.column_stack([23.2 + radius * np.cos(turn), 25.1 + radius * np.sin(turn)])
    inside = np.all([left_of(terrain, a, b) for a, b in pairwise(ring)], axis=0)
    levee = {"ring": tw.Weir(ring, 2)}
    sim = tw.ShallowWater(terrain, depth=1.0 * ~inside, structures=levee, subgrid=subgrid)
    sim.run(5)
    np.testing.assert_allclose(sim.depth, 1.0 * ~inside, atol=1e-6)
    assert not sim.depth[inside].any()


@each_stepper
@each_dtype
def test_a_big_box_between_equal_ponds_is_still(subgrid, dtype):
    box = lambda a, b: tw.Culvert(a, b, size=(4, 3))  # noqa: E731
    sim = ponds(box, (3.3, 3.3), beds=(0.1, 0.37), subgrid=subgrid, dtype=dtype)
    sim.run(300)
    assert not sim.structures["it"].discharge.any()


@each_stepper
def test_a_big_box_levels_two_cells_and_does_not_ring(subgrid):
    box = lambda a, b: tw.Culvert(a, b, size=(4, 3))  # noqa: E731
    sim = ponds(box, (3.5, 2.5), size=1, subgrid=subgrid)
    free = ponds(lambda a, b: tw.Pump(a, b, 0), (3.5, 2.5), size=1, subgrid=subgrid)
    for model in (sim, free):
        model.run(60)
    record = sim.structures["it"]
    assert (record.upstream - record.downstream).min() >= -1e-12
    assert record.discharge.min() >= 0
    assert record.upstream[-1] == pytest.approx(3, abs=1e-6)
    assert sim.steps <= free.steps


@each_stepper
@each_dtype
def test_a_pump_drains_a_cell_dry(subgrid, dtype):
    sim = ponds(lambda a, b: tw.Pump(a, b, 40), (1, 0), size=1, subgrid=subgrid, dtype=dtype)
    sim.run(20)
    assert (sim.depth[0, 0], sim.depth[0, -1]) == (0, pytest.approx(1))


@each_stepper
def test_a_pump_keeps_its_levels_through_a_restart(subgrid):
    pump = lambda a, b: tw.Pump(a, None, 0.6, on=1, off=0.5)  # noqa: E731
    sim = ponds(pump, (0.8, 0), size=1, subgrid=subgrid, forcing=tw.Rain(0.004 * 3.6e6))
    for until in range(10, 400, 10):
        sim.run(until)
        sim = sim.copy()
    record = sim.structures["it"]
    switches = np.diff(1 * (record.discharge > 0))
    assert (switches > 0).sum() == 3
    np.testing.assert_allclose(record.upstream[:-1][switches > 0], 1, atol=0.01)
    np.testing.assert_allclose(record.upstream[:-1][switches < 0], 0.5, atol=0.005)


@each_stepper
def test_gauge_every_thins_the_record_and_keeps_its_volume(subgrid):
    full, thin = town(subgrid=subgrid), town(subgrid=subgrid, gauge_every=2)
    for model in (full, thin):
        model.run(3)
    thin = thin.copy()
    for model in (full, thin):
        model.run(8)
    for name, record in full.structures.items():
        kept = thin.structures[name]
        assert kept.time.tolist() == [0, 2, 4, 6, 8]
        volume = np.diff(record.time) @ record.discharge[1:]
        assert 2 * kept.discharge.sum() == pytest.approx(volume, rel=1e-12)
        levels = np.interp(kept.time, record.time, record.upstream)
        np.testing.assert_allclose(kept.upstream, levels, atol=1e-12)


@each_stepper
@pytest.mark.parametrize("metres", [-2, 2])
def test_structures_ride_on_ground_that_is_lifted(metres, subgrid):
    still, lifted = (town(subgrid=subgrid, boundaries=tw.Wall()) for _ in range(2))
    lifted.add(tw.Uplift(metres))
    still.run(3)
    lifted.run(3)
    lifted = lifted.copy()
    still.run(8)
    lifted.run(8)
    np.testing.assert_allclose(lifted.depth, still.depth, atol=2e-3)


def test_a_one_way_culvert_holds_back_the_tide():
    sim = ponds(lambda a, b: tw.Culvert(a, b, diameter=1, one_way=True), (0.5, 2))
    sim.run(20)
    assert not sim.structures["it"].discharge.any()


def test_a_lines_z_values_are_its_crest():
    line = tw.Line([(20, -1), (20, 21)], z=[1, 2.1])
    depth = np.where(np.arange(40) < 20, 1.5, 0) + np.zeros((20, 1))
    sim = tw.ShallowWater(flat(20, 40, 1), depth=depth, structures={"levee": tw.Weir(line)})
    sim.run(0.01)
    assert np.flatnonzero(sim.depth[:, 20]).tolist() == list(range(9))


def test_records_plot_and_write_tables(tmp_path):
    sim = town()
    sim.run(3)
    pipe = sim.structures["pipe"]
    for field in ("discharge", "upstream"):
        (curve,) = pipe.plot(field, Figure().subplots()).lines
        np.testing.assert_array_equal(curve.get_ydata(), getattr(pipe, field))
    sim.structures.to_csv(tmp_path / "all.csv")
    with (tmp_path / "all.csv").open() as file:
        column = [float(row["pipe downstream (m)"]) for row in csv.DictReader(file)]
    assert column == pipe.downstream.tolist()
    with pytest.raises(KeyError, match="no structure 'pip'.*pipe"):
        sim.structures["pip"]


def test_they_are_drawn_on_maps_and_for_the_view(tmp_path):
    sim = town()
    ax = sim.plot("depth", Figure().subplots())
    assert {text.get_text() for text in ax.texts} >= {*sim.structures}
    paths = [p for c in ax.collections if isinstance(c, LineCollection) for p in c.get_segments()]
    assert any(np.array_equal(path, [(15, 11), (50, 61)]) for path in paths)
    built = [record.structure for record in sim.structures.values()]
    assert len(meshes_of(built, sim.terrain._lattice, sim.bed)) == 5
    sim.run(0.1, tmp_path / "run.vtkhdf")
    assert [*FileSource(tmp_path / "run.vtkhdf").structures.values()] == built


_SCENE = """
[terrain]
elevation = [[0, 0, 0, 0], [0, 0, 0, 0]]
cell_size = 5
[model]
depth = [[2, 2, 0, 0], [2, 2, 0, 0]]
[structures.levee]
kind = "Weir"
line = [[10, 0], [10, 10]]
crest = 3
breach = { at = [10, 5], width = 2, floor = 1, start = 1 }
[structures.pump]
kind = "Pump"
inlet = [2, 2]
m3_per_s = { times = [0, 9], values = [1, 2] }
[run]
until = 4
[export]
structures = "flows.csv"
"""


def test_a_scene_file_gives_the_same_run(tmp_path):
    (tmp_path / "scene.toml").write_text(_SCENE)
    main(["run", str(tmp_path / "scene.toml")])
    structures = {
        "levee": tw.Weir([(10, 0), (10, 10)], 3, breach=tw.Breach((10, 5), 2, 1, start=1)),
        "pump": tw.Pump((2, 2), None, tw.Series([0, 9], [1, 2])),
    }
    sim = tw.ShallowWater(flat(2, 4, 5), depth=[[2, 2, 0, 0]] * 2, structures=structures)
    sim.run(4)
    assert sim.depth[:, 2].all()
    np.testing.assert_array_equal(tw.load(tmp_path / "scene.vtkhdf").depth, sim.depth)
    assert "levee discharge (m3/s)" in (tmp_path / "flows.csv").read_text()


_ACROSS = [(20, 0), (20, 20)]
_BAD = {
    "'it' is outside the domain": lambda: tw.Weir([(90, 0), (90, 20)], 2),
    "outlet, .* outside the domain": lambda: tw.Culvert((5, 5), (90, 5), diameter=1),
    "inlet, .* outside the domain": lambda: tw.Pump((-5, 5), None, 1),
    "crest below the ground all along": lambda: tw.Weir(_ACROSS, -1),
    "deck, 2, is below its soffit": lambda: tw.Bridge(_ACROSS, 3, 2),
    "soffit, -1 m, below the ground": lambda: tw.Bridge(_ACROSS, -1, 2),
    "no size": lambda: tw.Culvert((5, 5), (9, 5)),
    "both ends in one cell": lambda: tw.Culvert((5, 5), (5.5, 5), diameter=1),
    "m from its line": lambda: tw.Weir(_ACROSS, 2, breach=tw.Breach((2, 5), 3, 1)),
    "floor, 3 m, is not below": lambda: tw.Weir(_ACROSS, 2, breach=tw.Breach((20, 5), 3, 3)),
    "one height for each": lambda: tw.Weir(_ACROSS, [1, 2, 3]),
    "off, 2, is above its on": lambda: tw.Pump((5, 5), None, 1, on=1, off=2),
    r"none at \(20, 9\)": lambda: tw.Weir(
        tw.Line([(20, 0), (20, 9)], z=[1, 1], others=[tw.Line([(20, 9), (20, 20)])])
    ),
    "opening": lambda: tw.Gate(_ACROSS, -1),
}


@pytest.mark.parametrize("cause", _BAD)
def test_a_bad_structure_is_named_with_its_cause(cause):
    with pytest.raises(ValueError, match=cause):
        tw.ShallowWater(flat(10, 20, 2), structures={"it": _BAD[cause]()})


def test_what_cannot_carry_a_structure_says_so():
    pipe = {"it": tw.Culvert((5, 5), (7, 5), diameter=1)}
    with pytest.raises(ValueError, match='scheme="muscl"'):
        tw.ShallowWater(flat(10, 20, 2), structures=pipe, scheme="muscl")
    with pytest.raises(ValueError, match="both ends in one cell of subgrid=5"):
        tw.ShallowWater(flat(10, 20, 2), structures=pipe, subgrid=5)
    with pytest.raises(ValueError, match="2-D"):
        tw.ShallowWater(tw.Terrain(np.zeros(9)), structures=pipe)


def test_a_line_that_ends_short_of_high_ground_warns():
    with pytest.warns(UserWarning, match=r"'it' ends short of high ground near \(20, 12\)"):
        tw.ShallowWater(flat(10, 20, 2), structures={"it": tw.Weir([(20, 0), (20, 12)], 1)})


def test_ground_too_narrow_for_a_subgrid_cell_warns():
    def fenced(spread):
        lines = [[(x, 0), (x, 32), (x + spread * (x - 12), 64)] for x in (9, 11, 13, 15)]
        walls = {str(k): tw.Weir(line, 1) for k, line in enumerate(lines)}
        return tw.ShallowWater(flat(64, 32, 1), structures=walls, subgrid=8)

    with pytest.warns(UserWarning, match="too narrow for a cell of subgrid=8"):
        fenced(spread=3)
    with pytest.raises(ValueError, match="both sides in one cell of subgrid=8.*hold nothing back"):
        fenced(spread=0)


def test_a_pump_in_a_sheet_of_water_mirrors_to_the_bit():
    bed = 0.01 * np.random.default_rng(0).random((9, 8))

    def run(turn, inlet, outlet):
        pump = {"pump": tw.Pump((25, inlet), (55, outlet), 1)}
        sim = tw.ShallowWater(tw.Terrain(turn(bed), 10), depth=0.1, manning=0.05, structures=pump)
        sim.step(30)
        return turn(sim.depth)

    np.testing.assert_array_equal(run(np.flipud, 65, 25), run(np.asarray, 25, 65))

"""Bodies in checkpoints, tracks, run files and mesh files; and bad input."""

import pickle

import numpy as np
import pytest
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkFiltersCore import vtkMassProperties
from vtkmodules.vtkIOHDF import vtkHDFReader

import thalweg as tw
from support.body_scenes import jumble, tank
from thalweg.cli import main

CRATE = tw.Box(0.5, (3, 3), 500)


def motions(source):
    return [(s.position, s.rotation, s.velocity, s.spin, s.has_left) for s in source.bodies]


@pytest.mark.parametrize("dtype", ["float64", "float32"])
def test_restarts_frames_and_threads_give_the_same_bits(tmp_path, dtype):
    whole, first = jumble(dtype=dtype, threads=1), jumble(dtype=dtype, threads=3)
    whole.run(1.5)
    whole.run(12)
    first.run(1.5, tmp_path / "run.vtkhdf", every=0.2)
    resumed = tw.load(tmp_path / "run.vtkhdf").copy()
    *_, last = resumed.frames(12, 0.7)
    assert motions(pickle.loads(pickle.dumps(last))) == motions(whole)
    np.testing.assert_array_equal(last.level, whole.level)
    np.testing.assert_array_equal(resumed.tracks[1].position, whole.tracks[1].position)
    assert whole.bodies[-1].has_left
    assert abs(whole.budget.error) < 50 * np.finfo(dtype).eps * whole.budget.stored


def test_the_level_passes_through_a_body_and_can_be_assigned_back():
    sim = tank(tw.Box((2, 2, 0.6), (3, 3), 500), gauges={"under": (3.1, 3.1)})
    sim.run(200)
    depth = sim.depth
    assert np.ptp(sim.level) < 0.01 and depth[12, 12] == pytest.approx(
        sim.level.mean() - 0.3, abs=0.01
    )
    assert sim.gauges["under"].level[-1] == pytest.approx(sim.level[12, 12])
    sim.level = sim.level
    np.testing.assert_allclose(sim.depth, depth, atol=1e-15)


def test_a_long_track_is_thinned_evenly_and_keeps_its_ends():
    sim = tank(tw.Sphere(0.1, (0.5, 0.5), 500), cells=(4, 4), max_step=0.01)
    sim.run(100.005)
    time = sim.tracks[0].time
    assert (time[0], time[-1]) == (0, 100.005) and 2000 < len(time) < 4100
    np.testing.assert_allclose(np.diff(time[:-1]), 0.04)


def test_tracks_plot_and_export(tmp_path):
    sim = jumble()
    sim.run(3)
    track = sim.tracks[2]
    np.testing.assert_array_equal(sim.tracks.plot().lines[2].get_xydata().T, track.position[:2])
    np.testing.assert_array_equal(track.plot("z").lines[0].get_ydata(), track.position[2])
    assert len(sim.plot().collections) == sum(not state.has_left for state in sim.bodies)
    track.to_csv(tmp_path / "track.csv")
    table = np.loadtxt(tmp_path / "track.csv", delimiter=",", skiprows=1)
    assert tuple(table[-1]) == (2, 3, *sim.bodies[2].position, *sim.bodies[2].velocity)


def meshes_at(path, time):
    reader = vtkHDFReader(file_name=str(path))
    reader.UpdateInformation()
    reader.UpdateTimeStep(time)
    return reader.GetOutput()


def test_the_meshes_go_to_a_sibling_file_as_bodies_come_and_go(tmp_path):
    run, meshes = tmp_path / "run.vtkhdf", tmp_path / "run.bodies.vtkhdf"
    sim, seen = jumble(), {}
    for time in (1, 2, 12):
        sim.run(time, run, every=1)
        seen[time] = {k: state for k, state in enumerate(sim.bodies) if not state.has_left}
        sim = tw.load(run)
        sim.add(CRATE)
    assert 6 in seen[2] and 5 not in seen[12]
    for time, states in seen.items():
        mesh = meshes_at(meshes, time)
        points, owners = map(
            vtk_to_numpy, (mesh.GetPoints().GetData(), mesh.GetPointData().GetArray("body"))
        )
        assert set(owners) == set(states)
        for number, state in states.items():
            own = (points[owners == number] - state.position) @ state.orientation
            assert np.linalg.norm(own.mean(axis=0)) < 1e-9
            if isinstance(state.body, tw.Box):
                np.testing.assert_allclose(2 * np.abs(own), [state.body.size] * 8)
        measure = vtkMassProperties()
        measure.SetInputData(mesh)
        assert measure.GetVolume() == pytest.approx(
            sum(s.body.volume for s in states.values()), rel=0.02
        )
    tank().save(run, overwrite=True)
    assert not meshes.exists()


def test_another_file_of_the_siblings_name_is_kept(tmp_path):
    other = tmp_path / "run.bodies.vtkhdf"
    tank().save(other)
    sim = tank(CRATE)
    with pytest.raises(FileExistsError, match="meshes would replace"):
        sim.run(1, tmp_path / "run.vtkhdf")
    assert sim.time == 0 and not tw.load(other).bodies


def test_a_scene_file_names_tracers_and_bodies(tmp_path):
    (tmp_path / "pond.toml").write_text(f"""
        terrain = {{ elevation = {np.zeros((8, 8)).tolist()} }}
        model = {{ depth = 1 }}
        tracers = {{ salt = 35, dye = {{ decay = 0.1, color = "lime" }} }}
        forcing = [
            {{ kind = "Spill", tracer = "dye", amount = 2, where = [4, 4] }},
            {{ kind = "Source", m3_per_s = 1, tracers = {{ salt = 5 }} }},
        ]
        run = {{ until = 1 }}
        export = {{ dye = "dye.tif", tracks = "tracks.csv" }}
        [[bodies]]
        kind = "Box"
        size = [2, 1, 0.5]
        position = [4, 4]
        density = 500
        [[bodies]]
        kind = "Sphere"
        radius = 0.3
        position = {{ times = [0, 2], values = [[1, 1], [3, 1]] }}
        density = 90
    """)
    assert not main(["run", str(tmp_path / "pond.toml")])
    sim = tw.load(tmp_path / "pond.vtkhdf")
    assert sim.tracer_budgets["dye"].stored == pytest.approx(2 * np.exp(-0.1))
    assert sim.tracer_budgets["salt"].sources == pytest.approx(5)
    assert sim.bodies[1].position[:2] == pytest.approx((2, 1))
    np.testing.assert_allclose(
        tw.Terrain.read(tmp_path / "dye.tif").elevation, sim.tracers["dye"], 1e-6, 1e-30
    )
    rows = np.loadtxt(tmp_path / "tracks.csv", delimiter=",", skiprows=1)
    assert tuple(rows[-1, :5]) == (1, 1, *sim.bodies[1].position)


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: tank(tw.Box(1, (7, 3), 500)), "outside the domain.*x from 0 to 6"),
        (lambda: jumble(bodies=tw.Sphere(0.1, (10.5, 5), 500)), "outside the domain.*NaN"),
        (lambda: tank(tw.Box(1, tw.Series([0, 1], [(1, 1), (9, 1)]), 500)), r"at \(9.0, 1.0\)"),
        (lambda: tank(tw.Box(1, (3, 3, -2), 500)), "under the ground"),
        (lambda: tank(tw.Box(9, (3, 3), 500)), "larger than the terrain"),
        (lambda: tank(CRATE, scheme="cir"), "cannot carry bodies"),
        (lambda: tank(CRATE, cells=24), "need a 2-D terrain"),
        (lambda: tank(tw.Rain(1)), "list of tw.Box and tw.Sphere"),
        (lambda: tw.Box((1, 0, 1), (3, 3), 500), "needs a volume"),
        (lambda: tw.Sphere(-1, (3, 3), 500), "needs a volume"),
        (lambda: tw.Box((1, 1), (3, 3), 500), "size must be 3 numbers"),
        (lambda: tw.Box(1, (3, 3), 0.6), "density is 0.6; it is in kg/m³"),
        (lambda: tw.Box(1, (3, 3), -500), "density is -500"),
        (lambda: tw.Box(1, (3, 3), np.nan), "density must be finite"),
        (lambda: tw.Box(1, tw.Series([0, 1], [1, 2]), 500), r"Series of \(x, y\)"),
    ],
)
def test_bad_input_is_named(attempt, message):
    with pytest.raises((ValueError, TypeError), match=message):
        attempt()


def test_a_refused_body_changes_nothing():
    sim = tank(CRATE)
    with pytest.raises(ValueError, match="outside the domain"):
        sim.add([CRATE, tw.Sphere(1, (-1, 3), 500)])
    assert len(sim.bodies) == len(sim.copy().tracks) == 1

"""VoxelWater's input, files, plots and commands."""

import pickle

import h5py
import numpy as np
import pytest
import xarray
from matplotlib.colors import to_hex
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkIOHDF import vtkHDFReader

import thalweg as tw
from support import processes
from support.voxel_worlds import RULES, bits, busy_cave, cave, depths, drawn
from thalweg.cli import main

OPEN = np.zeros((3, 4, 5), bool)


@pytest.mark.parametrize(
    ("solid", "options", "words"),
    [
        (np.zeros((4, 5)), {}, r"\[z, y, x\].*from_terrain"),
        (np.zeros((0, 4, 5)), {}, r"shape \(0, 4, 5\)"),
        (OPEN + 2, {}, "solid is 2 at index"),
        (OPEN + np.nan, {}, "solid is nan"),
        (np.broadcast_to(False, (60_000,) * 3), {}, "GB of memory"),
        (OPEN, {"fill": np.zeros((5, 4, 3))}, "fill has shape.*transpose"),
        (OPEN, {"fill": 256}, "fill is 256.*0 to 255"),
        (OPEN, {"fill": OPEN - np.int8(1)}, "fill is -1"),
        (OPEN, {"fill": 0.5}, "whole number"),
        (OPEN, {"fill": ~OPEN}, "multiply it by 255"),
        (~OPEN, {"fill": OPEN + 1}, "that voxel is solid"),
        (OPEN, {"liquid": "lava"}, "tw.WATER or tw.LAVA"),
        (OPEN, {"fill": 9, "liquid": OPEN * 1}, "where there is fill"),
        (OPEN, {"rule": "presure"}, "did you mean 'pressure'"),
        (OPEN, {"cell_size": (1, 1)}, r"cell_size must be a number or \(x, y, z\)"),
        (OPEN, {"seed": -1}, "seed must be 0 or more"),
        (OPEN, {"boundaries": tw.Periodic()}, "tw.Wall.. or tw.Outflow"),
        (OPEN, {"forcing": tw.Rain(5)}, "cannot apply Rain"),
        (OPEN, {"forcing": tw.Spring(5, where=np.s_[3, :, :])}, "outside the world"),
        (OPEN, {"forcing": tw.Spring(5, where=OPEN)}, "picks no voxel"),
    ],
)
def test_a_bad_world_is_refused(solid, options, words):
    with pytest.raises((ValueError, TypeError), match=words):
        tw.VoxelWater(solid, **options)


@pytest.mark.parametrize(
    ("action", "words"),
    [
        (lambda sim: sim.pour(np.s_[:, :, 30:36]), "outside the world: x has 35"),
        (lambda sim: sim.dig(np.s_[20, :]), "outside the world: z has 20"),
        (lambda sim: sim.build(np.s_[:, -20:]), "outside the world: y has 19"),
        (lambda sim: sim.dig(np.s_[4:4]), "holds no voxel"),
        (lambda sim: sim.dig((1, 2, 3)), "bare point"),
        (lambda sim: sim.dig([1, 2, 3]), "pass a mask"),
        (lambda sim: sim.dig(np.s_[:, :, :, :]), "4 indices"),
        (lambda sim: sim.dig(np.s_[1.5:]), "whole number"),
        (lambda sim: sim.build(OPEN), r"shape \(3, 4, 5\)"),
        (lambda sim: sim.pour(np.s_[:], 256), "amount is 256"),
        (lambda sim: sim.pour(np.s_[:], -1), "amount is -1"),
        (lambda sim: sim.pour(np.s_[:], 9, 3), "tw.WATER or tw.LAVA"),
        (lambda sim: sim.run(2.5), "whole number of ticks"),
        (lambda sim: sim.run(0), "in the past"),
        (lambda sim: sim.frames(9, 1.5), "whole number of ticks"),
        (lambda sim: sim.add(tw.Drain(5, where=OPEN + 1)), r"shape \(3, 4, 5\)"),
        (lambda sim: sim.add(tw.Spring(5)), "where is missing"),
        (lambda sim: setattr(sim, "boundaries", tw.Level(1)), "tw.Outflow"),
        (lambda sim: sim.plot(z=20), "outside the world"),
        (lambda sim: sim.plot(x=1, y=1), "one of x, y and z"),
    ],
)
def test_a_bad_call_is_refused_and_changes_nothing(action, words):
    sim = busy_cave()
    sim.step()
    twin = sim.copy()
    with pytest.raises((ValueError, TypeError), match=words):
        action(sim)
    sim.step(2)
    twin.step(2)
    assert bits(sim) == bits(twin)


def test_slices_pick_what_numpy_picks():
    for where in (np.s_[1:], np.s_[..., -1], np.s_[::2, 3, 4:0:-2], np.s_[-1, ...], ...):
        sim, expected = tw.VoxelWater(OPEN), OPEN.copy()
        sim.build(where)
        expected[where] = True
        assert np.array_equal(sim.solid, expected)


def test_any_array_is_copied_in_and_fields_are_snapshots():
    fill = np.asfortranarray(np.arange(60.0).reshape(OPEN.shape))
    sim = tw.VoxelWater(OPEN.tolist(), fill=fill)
    before, fill[...] = sim.fill, 0
    sim.step()
    assert before.ravel().tolist() == list(range(60))
    for field in (sim.fill, sim.solid, sim.liquid, sim.flow, sim.splashes):
        assert not field.flags.writeable


def test_a_world_from_a_terrain():
    bed = [[10.2, 11.1, 13.0, np.nan]] * 2
    terrain = tw.Terrain(bed, 2, origin=(500_000, 4_000_000), crs="EPSG:32617")
    sim = tw.VoxelWater.from_terrain(terrain, layer_height=1, level=11.4, rule="classic")
    assert sim.shape == (8, 2, 4)
    assert sim.terrain == terrain._replace(elevation=[[10, 11, 13, 17]] * 2)
    assert depths(sim)[0].tolist() == [255 + 102, 102, 0, 0]
    flume = tw.VoxelWater.from_terrain(tw.Terrain([0, 4.0]), floor=-3, layers=9, depth=1.2)
    assert flume.solid.sum(axis=0).tolist() == [[3, 7]]
    assert depths(flume).tolist() == [[306, 306]]
    with pytest.raises(ValueError, match="layers is 1"):
        tw.VoxelWater.from_terrain(terrain, layers=1)


@pytest.mark.parametrize("rule", RULES)
def test_restart_and_watching_give_the_same_bits(rule, tmp_path):
    bare, watched, path = busy_cave(rule), busy_cave(rule), tmp_path / "cave.vtkhdf"
    watched.run(9, path, every=4)
    twins = [tw.load(path), watched.copy(), pickle.loads(pickle.dumps(watched))]
    assert {bits(twin) for twin in twins} == {bits(watched)}
    for sim in (bare, *twins):
        sim.run(40)
    assert {bits(twin) for twin in twins} == {bits(bare)}
    if rule == "pressure":
        script = """
            from support.voxel_worlds import bits
            sim = tw.load(sys.argv[1])
            sim.run(40, sys.argv[1], every=20)
            print(bits(sim))
        """
        assert processes.run(script, path).strip() == bits(bare)


def test_xarray_reads_the_frames(tmp_path):
    busy_cave().run(5, tmp_path / "cave.vtkhdf", every=2)
    with xarray.open_dataset(tmp_path / "cave.vtkhdf") as run:
        assert run.fill.dims == ("time", "z", "y", "x")
        assert run.z.values[:2].tolist() == [100.25, 100.75]
        sim = busy_cave()
        for frame in sim.frames(5, 2):
            stored = run.sel(time=frame.time)
            assert stored.fill.dtype == np.uint8
            assert np.array_equal(stored.fill, frame.fill)
            assert np.array_equal(stored.solid > 0, frame.solid)
            assert np.array_equal(stored.flow_z, frame.flow[2])
        xarray.testing.assert_equal(stored, sim.to_xarray())


@pytest.mark.parametrize(
    "shape", [(4, 5, 6), (1, 5, 6), (4, 1, 6), (4, 5, 1), (4, 1, 1), (1, 1, 6)]
)
def test_vtk_reads_a_3d_time_series(shape, tmp_path):
    cave(3, shape).run(2, tmp_path / "cave.vtkhdf", every=1)
    reader = vtkHDFReader(file_name=str(tmp_path / "cave.vtkhdf"))
    for step, frame in enumerate(cave(3, shape).frames(2, 1)):
        reader.SetStep(step)
        reader.Update()
        image = reader.GetOutput()
        assert image.GetDimensions() == shape[::-1]
        expected = {"fill": frame.fill.ravel(), "flow_z": frame.flow[2].ravel()}
        if shape[-1] > 1:
            expected["flow"] = frame.flow.reshape(3, -1).T
        for name, values in expected.items():
            assert np.array_equal(vtk_to_numpy(image.GetPointData().GetArray(name)), values)


def test_only_voxels_need_format_2_and_a_damaged_world_is_refused(tmp_path):
    tw.examples.dam_break(8).save(tmp_path / "flume.vtkhdf")
    drawn("# 9").save(tmp_path / "cave.vtkhdf")
    with (
        h5py.File(tmp_path / "flume.vtkhdf") as flume,
        h5py.File(tmp_path / "cave.vtkhdf", "r+") as f,
    ):
        assert (flume.attrs["thalweg_format"], f.attrs["thalweg_format"]) == (1, 2)
        f["restart/arrays/fill"][0] = 5
    with pytest.raises(ValueError, match="damaged"):
        tw.load(tmp_path / "cave.vtkhdf")


def test_info_and_resume(tmp_path, capsys):
    path, bare = str(tmp_path / "cave.vtkhdf"), busy_cave()
    busy_cave().run(4, path, every=2)
    assert main(["resume", path, "--until", "8"]) == main(["info", path]) == 0
    bare.run(8)
    assert bits(tw.load(path)) == bits(bare)
    printed = capsys.readouterr().out
    for words in ("35 × 19 × 20 voxels", "z from 100 to 110", "5, from 0 to 8 ticks", "0 units"):
        assert words in printed


def test_plot_draws_a_slice_with_voxels_part_full():
    sim = drawn("# . # .", "# 64 # L255", cell_size=2)
    (image,) = sim.plot().images
    assert image.get_extent() == [0, 8, 0, 4]
    colors = image.to_rgba(image.get_array())
    blue, red = (colors[..., part] > 2 * colors[..., 2 - part] for part in (2, 0))
    assert blue.mean() == pytest.approx(64 / 255 / 8, abs=1 / 32 / 8)
    assert red.mean() == 1 / 8
    assert to_hex(colors[0, 0]) != to_hex(colors[-1, -1])
    assert sim.plot("fill", z=0).images[1].get_array().tolist() == [[None, 64, None, 255]]
    falling = drawn("99", ".", ".")
    falling.step()
    assert falling.plot("flow").collections[0].V.tolist() == [-1]

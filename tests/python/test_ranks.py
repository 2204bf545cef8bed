"""Real MPI ranks give the bits of a serial run, in its fields, its records and its file."""

import shutil

import h5py
import numpy as np
import pytest
import rasterio

import thalweg as tw
from support import processes, rank_scenes, ranks
from thalweg.cli import main

_HALVES = """
    from pathlib import Path
    from support.rank_scenes import SCENES, first_half, results, second_half
    import shutil

    for name, scene in SCENES.items():
        sim = scene(comm)
        first_half(sim, f"{name}.vtkhdf")
        if comm.rank == 0:
            shutil.copy(f"{name}.vtkhdf", f"{name}-half.vtkhdf")
        twin = sim.copy()
        second_half(sim, f"{name}.vtkhdf")
        np.savez(f"{name}-{comm.rank}.npz", **results(sim))
        second_half(twin, None)
        if whole := twin.gather():
            np.savez(f"{name}-copy.npz", **results(whole))
        if Path(f"{name}-given.vtkhdf").exists():
            sim = tw.load(f"{name}-given.vtkhdf", comm=comm)
            second_half(sim, f"{name}-given.vtkhdf")
            np.savez(f"{name}-given-{comm.rank}.npz", **results(sim))
"""
#: A run on these many ranks also finishes the half that those of the run before wrote.
COUNTS = (1, 2, 3)
scenes = pytest.mark.parametrize("name", rank_scenes.SCENES)
counts = pytest.mark.parametrize("count", COUNTS)


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folders = {count: tmp_path_factory.mktemp(f"ranks{count}") for count in (0, *COUNTS)}
    for name, scene in rank_scenes.SCENES.items():
        sim, output = scene(None), folders[0] / f"{name}.vtkhdf"
        rank_scenes.first_half(sim, output)
        shutil.copy(output, folders[0] / f"{name}-half.vtkhdf")
        rank_scenes.second_half(sim, output)
        np.savez(folders[0] / f"{name}.npz", **rank_scenes.results(sim))
    for count in COUNTS:
        for name in rank_scenes.SCENES:
            half = folders[count - 1] / f"{name}-half.vtkhdf"
            shutil.copy(half, folders[count] / f"{name}-given.vtkhdf")
        ranks.run(count, "-W", "error", *ranks.script(_HALVES), cwd=folders[count])
    return folders


def assert_same_bits(found, expected):
    assert list(found) == list(expected)
    for name in expected:
        assert found[name].dtype == expected[name].dtype, name
        np.testing.assert_array_equal(found[name], expected[name], err_msg=name)


def contents(path):
    found = {}

    def keep(name, node):
        if isinstance(node, h5py.Dataset):
            found[name] = node[...]

    with h5py.File(path) as file:
        file.visititems(keep)
    return found


@scenes
def test_the_scenes_move_water_past_their_gauges(runs, name):
    serial = np.load(runs[0] / f"{name}.npz")
    assert serial["clock"][1] > 8
    assert np.nanmax(np.abs(serial["velocity"])) > 0.05
    lines = [serial[key] for key in serial if key.startswith("gauge") and len(serial[key]) == 2]
    assert any(np.abs(line[1]).max() > 1e-6 for line in lines)


@scenes
@counts
def test_every_rank_reads_the_serial_results(runs, name, count):
    for rank in range(count):
        assert_same_bits(
            np.load(runs[count] / f"{name}-{rank}.npz"), np.load(runs[0] / f"{name}.npz")
        )


@scenes
@counts
def test_the_run_file_is_the_serial_one(runs, name, count):
    assert_same_bits(contents(runs[count] / f"{name}.vtkhdf"), contents(runs[0] / f"{name}.vtkhdf"))


@scenes
@counts
def test_a_copy_runs_on_and_gathers_into_a_whole_model(runs, name, count):
    assert_same_bits(np.load(runs[count] / f"{name}-copy.npz"), np.load(runs[0] / f"{name}.npz"))


@scenes
@counts
def test_a_checkpoint_resumes_on_more_ranks(runs, name, count):
    found = np.load(runs[count] / f"{name}-given-{count - 1}.npz")
    assert_same_bits(found, np.load(runs[0] / f"{name}.npz"))
    written, serial = (
        contents(runs[count] / f"{name}-given.vtkhdf"),
        contents(runs[0] / f"{name}.vtkhdf"),
    )
    np.testing.assert_array_equal(written["depth"], serial["depth"])


@scenes
def test_a_checkpoint_of_three_ranks_resumes_serially(runs, name):
    sim = tw.load(runs[3] / f"{name}-half.vtkhdf")
    rank_scenes.second_half(sim, None)
    assert_same_bits(rank_scenes.results(sim), np.load(runs[0] / f"{name}.npz"))


def test_each_rank_reads_and_holds_only_its_strip(tmp_path, root):
    valley = root / "data" / "valley.tif"
    hills = tw.Terrain.fractal((1100, 12), seed=1)
    hills.write(tmp_path / "tall.tif")
    hills.write(tmp_path / "tall.png")
    south_up = rasterio.Affine(10, 0, 5000, 0, 10, 7000)
    with rasterio.open(
        tmp_path / "south-up.tif", "w", "GTiff", 12, 1100, 1, None, south_up, "float64"
    ) as file:
        file.write(hills.elevation, 1)
    checks = """
        import os, warnings
        from thalweg.io.rasters.source import Source

        warnings.simplefilter("ignore")
        valley, rows_read, read = sys.argv[1], [], Source.read

        def counted(self, rows, columns):
            rows_read.append(len(rows))
            return read(self, rows, columns)

        Source.read = counted
        for path, options in [
            (valley, {}),
            (valley, {"bounds": (500_310, 4_000_220, 502_000, 4_001_500)}),
            ("south-up.tif", {"bounds": (5010, 7100, 5100, 16_000)}),
            ("tall.png", {"cell_size": 10}),
            (valley, {"cell_size": 35}),
            (valley, {"crs": "EPSG:32119"}),
            ("tall.tif", {"cell_size": 7}),
        ]:
            whole = tw.Terrain.read(path, **options)
            rows_read.clear()
            strip = tw.Terrain.read(path, **options, comm=comm)
            sim = tw.ShallowWater(strip, depth=np.ones(strip.shape))
            assert abs(strip.shape[0] - whole.shape[0] / 3) < 1
            if not options or "bounds" in options:
                assert rows_read == [strip.shape[0]]
            assert sim.depth.shape == strip.shape == sim.to_xarray().depth.shape
            assert np.array_equal(strip.y, whole.y[sim.rows])
            bed = sim.gather("bed", everywhere=True)
            assert np.array_equal(bed, whole.elevation, equal_nan=True)
            assert (sim.gather("depth") is None) == (comm.rank > 0)
            assert np.array_equal(strip.sample(path), whole.sample(path)[sim.rows], equal_nan=True)
        strip.write("written.tif", strip.elevation + 1)
        assert np.array_equal(whole.sample("written.tif"), whole.elevation + 1, equal_nan=True)
        assert [frame.depth.shape for frame in sim.frames(0.02, 0.01)] == [strip.shape] * 3
        assert sim.plot().images[0].get_extent()[2] == strip.origin[1]
        assert comm.allreduce(sim.threads) <= max(len(os.sched_getaffinity(0)), 3)
        assert tw.ShallowWater(strip, threads=5).threads == 5
    """
    ranks.run(3, *ranks.script(checks), valley, cwd=tmp_path)


def test_the_command_runs_and_resumes_a_scene(tmp_path, root, capsys):
    shutil.copytree(root / "data", tmp_path, dirs_exist_ok=True)
    scene = tmp_path / "valley.toml"
    text = (
        scene.read_text()
        .replace("T15:00", "T12:10")
        .replace('.tif"\n', '.tif"\ncell_size = 40\n', 1)
    )
    scene.write_text(text)
    serial, split = tmp_path / "serial", tmp_path / "split"
    assert main(["run", str(scene), "--output", str(serial)]) == 0
    budget = capsys.readouterr().out.split("\n\n")[0]
    printed = ranks.run(3, "-m", "thalweg", "run", scene, "--output", split)
    assert printed.count(budget) == 1
    assert "ranks: 3" in printed
    for name in ("valley-max-depth.tif", "valley-gauges.csv", "valley.png"):
        assert (split / name).read_bytes() == (serial / name).read_bytes(), name

    assert main(["resume", str(serial / "valley.vtkhdf"), "--until", "1300"]) == 0
    ranks.run(2, "-m", "thalweg", "resume", split / "valley.vtkhdf", "--until", "1300")
    assert_same_bits(contents(split / "valley.vtkhdf"), contents(serial / "valley.vtkhdf"))

    status, _, errors = ranks.launch(2, "-m", "thalweg", "run", scene, "--output", split)
    assert status == 1
    note, error = errors.splitlines()
    assert "flattened a crest" in note  # the valley's road embankment, on cells of 40 m
    assert "pass --overwrite" in error


def test_thalweg_runs_without_mpi4py():
    printed = processes.run("""
        assert "mpi4py" not in sys.modules
        sys.modules["mpi4py"] = None
        sim = tw.examples.radial_dam_break(12)
        sim.step()
        assert np.array_equal(sim.gather("depth"), sim.depth[sim.rows])
        try:
            tw.examples.radial_dam_break(12, comm=object())
        except ImportError as error:
            print(error)
    """)
    assert "pip install 'thalweg[mpi]'" in printed

"""What VTK, xarray, GDAL and `load` find in a run file."""

import h5py
import numpy as np
import pytest
import rasterio
import xarray as xr
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkCommonExecutionModel import vtkStreamingDemandDrivenPipeline as Pipeline
from vtkmodules.vtkIOHDF import vtkHDFReader

import thalweg as tw
from support import processes
from support.scenes import OBSERVERS, bits, coast, flat, recorded_bits


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.vtkhdf"


def vtk_frames(path):
    """Each step's time, image and arrays."""
    reader = vtkHDFReader()
    reader.SetFileName(str(path))
    reader.UpdateInformation()
    for time in reader.GetOutputInformation(0).Get(Pipeline.TIME_STEPS()):
        reader.UpdateTimeStep(time)
        image = reader.GetOutput()
        data = image.GetPointData()
        arrays = (data.GetArray(k) for k in range(data.GetNumberOfArrays()))
        yield time, image, {array.GetName(): vtk_to_numpy(array).copy() for array in arrays}


def assert_stored(stored, field):
    np.testing.assert_array_equal(np.ravel(stored), np.ravel(field).astype(np.float32))


def test_vtk_reads_the_times_values_and_places(path):
    coast(maxima=True).run(7, path, every=2)
    frames = list(coast().frames(7, 2))
    assert [time for time, _, _ in vtk_frames(path)] == [0, 2, 4, 6, 7]
    for frame, (_, image, arrays) in zip(frames, vtk_frames(path), strict=True):
        assert image.GetDimensions() == (26, 18, 1)
        assert image.GetPoint(3 * 26 + 2) == (frame.terrain.x[2], frame.terrain.y[3], 0)
        for name in ("depth", "level", "bed"):
            assert_stored(arrays[name], getattr(frame, name))
        assert_stored(arrays["velocity"].T[:2], frame.velocity)
        assert not np.any(arrays["max_depth"] < arrays["depth"] - 0.01)


@pytest.mark.parametrize("shape", [(7,), (1,), (1, 7), (7, 1), (1, 1), (2, 2)])
@pytest.mark.parametrize("until", [0, 2])
def test_vtk_and_xarray_read_odd_shapes_and_single_frames(path, shape, until):
    bed = np.arange(np.prod(shape)).reshape(shape) / 10
    sim = tw.ShallowWater(tw.Terrain(bed), depth=1)
    sim.run(until, path, every=1)
    *_, (time, _, arrays) = vtk_frames(path)
    assert time == until
    assert_stored(arrays["depth"], sim.depth)
    assert_stored(arrays["bed"], bed)
    with xr.open_dataset(path, engine="h5netcdf") as data:
        assert data.depth.shape == (until + 1, *shape)


def test_xarray_reads_the_times_values_and_places(path):
    sim = coast(start_date="2024-06-01 12:00", maxima=True)
    sim.run(0.5, path, every=0.1)
    with xr.open_dataset(path) as data:
        assert data.depth.dims == ("time", "y", "x")
        assert data.time[3] == np.datetime64("2024-06-01T12:00:00.3")
        assert data.depth.units == "m"
        last, now = data.isel(time=-1), sim.to_xarray()
        assert now.time == last.time
        for name in ("depth", "level", "u", "v", "bed", "max_depth", "arrival_time"):
            assert_stored(last[name], now[name])
        assert now.depth.sel(x=102.5, y=209.75) == sim.depth[6, 2]
        assert last.v.sel(x=102.5, y=209.75) == np.float32(sim.velocity[1, 6, 2])


def test_gdal_reads_it_with_its_georeferencing(path):
    sim = coast()
    sim.run(2, path, every=1)
    with rasterio.open(f'NETCDF:"{path}":depth') as raster:
        assert raster.crs.to_epsg() == 32617
        assert tuple(raster.bounds) == (100, 200, 126, 227)
        assert_stored(raster.read(3)[::-1], sim.depth)


def test_frames_record_a_breach(path):
    sim = coast()
    old = sim.bed
    sim.run(2, path, every=1)
    sim.bed = old - 0.25
    sim.run(4, path, every=1)
    expected = [old] * 3 + [old - 0.25] * 2
    for bed, (_, _, arrays) in zip(expected, vtk_frames(path), strict=True):
        assert_stored(arrays["bed"], bed)
    with xr.open_dataset(path) as data:
        assert_stored(data.bed, expected)
    np.testing.assert_array_equal(tw.load(path).bed, old - 0.25)


@pytest.mark.parametrize("dtype", ["float64", "float32"])
def test_restart(path, dtype):
    """Saved, loaded in a new process, and run on: the same bits as without saving."""
    sim = coast(dtype=dtype, **OBSERVERS)
    sim.run(4.3)
    sim.save(path)
    processes.run("tw.load(sys.argv[1]).run(40, sys.argv[1], every=10)", path)
    sim.run(40)
    loaded = tw.load(path)
    assert (bits(loaded), recorded_bits(loaded)) == (bits(sim), recorded_bits(sim))
    assert (loaded.forcing, loaded.boundaries) == (sim.forcing, sim.boundaries)
    assert (loaded.terrain, loaded.last_step) == (sim.terrain, sim.last_step)
    with h5py.File(path) as file:
        assert file["time"][...].tolist() == [4.3, 10, 20, 30, 40]


def test_every_kind_of_scene_is_stored(path):
    shape = (18, 26)
    dates = np.array(["2024-01-01", "2024-01-02"], "datetime64[s]")
    sim = coast(
        start_date="2024-01-01",
        manning=np.full(shape, 0.02),
        boundaries={
            "west": [tw.Wave(0.35), tw.Discharge(1, where=tw.Line([(100, 200), (100, 206)]))],
            "south": tw.Periodic(),
            "north": tw.Periodic(),
        },
        forcing=[
            tw.Rain(tw.Series(dates, np.ones((2, *shape)), "step"), start="2024-01-01 00:00:01"),
            tw.Source(-0.1, where=tw.Polygon([(100, 200), (110, 200), (100, 210)])),
            tw.Force(np.ones((2, *shape)) / 10, where=(104, 204)),
            tw.Wind((5, 5), drag=0.002),
            tw.Coriolis(50),
            tw.Evaporation(1, where=np.ones(shape)),
        ],
    )
    sim.run(2, path)
    loaded = tw.load(path)
    assert (loaded.forcing, loaded.boundaries) == (sim.forcing, sim.boundaries)
    for each in (sim, loaded):
        each.run("2024-01-01 00:00:05")
    assert bits(loaded) == bits(sim)


def test_only_its_own_file_is_continued(path):
    sim = coast()
    sim.run(1, path)
    loaded = tw.load(path)
    sim.run(2, path)
    before = path.read_bytes()
    for stranger in (coast(), loaded, sim.copy()):
        with pytest.raises(FileExistsError, match="overwrite=True"):
            stranger.run(3, path)
        assert stranger.time < 3
    with pytest.raises(FileExistsError):
        sim.save(path)
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


def test_a_file_that_a_notebook_holds_open_can_be_continued_or_replaced(path):
    sim = coast()
    sim.run(1, path)
    with xr.open_dataset(path) as held:
        sim.run(2, path)
        with xr.open_dataset(path) as again:
            assert again.time.values.tolist() == [0, 1, 2]
        coast().run(5, path, overwrite=True)
        assert held.time.values.tolist() == [0, 1]
        assert held.depth[1].max() > 0
    assert tw.load(path).time == 5


def test_checkpoints_do_not_grow_the_file(path):
    sim = tw.ShallowWater(flat((100, 100)), depth=1, maxima=True)
    sim.save(path)
    size = path.stat().st_size
    for _ in range(5):
        sim.run(0, path)
    assert path.stat().st_size < 1.02 * size


def test_a_path_that_cannot_be_written_fails_before_the_first_step(tmp_path):
    sim = coast()
    for bad in (tmp_path / "missing" / "run.vtkhdf", tmp_path):
        with pytest.raises(OSError, match=str(bad)):
            sim.run(1, bad)
    assert sim.steps == 0


def test_a_failed_run_keeps_its_frames_and_its_last_good_checkpoint(path):
    sim = tw.ShallowWater(tw.Terrain(np.linspace(0, 1, 50)), depth=0.1, scheme="cir")
    with pytest.raises(tw.SimulationError):
        sim.run(1000, path, every=1)
    with h5py.File(path) as file:
        assert 1 < file["time"][-1] < sim.time
    loaded = tw.load(path)
    assert loaded.depth.min() > 0
    loaded.run(loaded.time + 0.5, path, every=1)
    assert [time for time, _, _ in vtk_frames(path)][-1] == loaded.time


def test_foreign_and_damaged_files_are_refused(path, tmp_path):
    coast().run(2, path, every=1)
    whole = path.read_bytes()
    with h5py.File(path) as file:
        middle = file["restart/arrays/depth"].id.get_chunk_info(0).byte_offset + 100
    with h5py.File(tmp_path / "other.h5", "w") as file:
        file["depth"] = [1]
    with h5py.File(path, "r+") as file:
        file.attrs["thalweg_format"] = 99
    for content, message in [
        (path.read_bytes(), "format version 99"),
        (b"", "not HDF5"),
        (b"depth,level\n" * 9, "not HDF5"),
        ((tmp_path / "other.h5").read_bytes(), "not a thalweg run file"),
        (whole[:200], "truncated"),
        (whole[:-100], "truncated"),
        (whole[:middle] + b"flipped!" + whole[middle + 8 :], "damaged"),
    ]:
        path.write_bytes(content)
        with pytest.raises(ValueError, match=message):
            tw.load(path)
        with pytest.raises(FileExistsError):
            coast().run(1, path)
        assert path.read_bytes() == content
    with pytest.raises(FileNotFoundError):
        tw.load(tmp_path / "missing.vtkhdf")

"""A run file from elsewhere is read or refused, and reading it reaches nothing else."""

import functools
import json
import os
import tempfile
from contextlib import contextmanager
from pathlib import Path

import h5py
import numpy as np
import pytest
import rasterio
from hypothesis import strategies as st

import thalweg as tw
from support import full_scenes
from support.properties import for_all, replaced_within
from support.random_scenes import one_of
from thalweg.cli import main
from thalweg.io.run_file import RunFileError
from thalweg.io.run_frames import RunFrames

MODELS = one_of(*full_scenes.SCENES)
ODD_VALUES = (None, True, -1, 0, 0.5, 1e300, 10**400, float("nan"), "", "text", [], [[]], {})
ODD_VALUES += ({"items": []}, {"kind": "Wall", "arguments": {"items": []}}, {"date": "0001-01-01"})
ODD_VALUES += ({"array": "scene_0", "shape": [-1], "dated": True},)


@functools.cache
def whole(model):
    with tempfile.TemporaryDirectory() as folder:
        full_scenes.write_run(model, Path(folder, "run.vtkhdf"))
        return Path(folder, "run.vtkhdf").read_bytes()


@contextmanager
def copy_of(model="shallow-water"):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "run.vtkhdf").write_bytes(whole(model))
        yield Path(folder, "run.vtkhdf")


@pytest.fixture
def path():
    with copy_of() as path:
        yield path


def replace(path, name, values):
    with h5py.File(path, "r+") as file:
        del file[name]
        if values is not None:
            file[name] = values


def document_of(path):
    with h5py.File(path) as file:
        return file["restart/document"][...].tobytes().decode()


def put_document(path, text):
    replace(path, "restart/document", np.frombuffer(text.encode(), np.uint8))


def assert_refused(path, message):
    before = path.read_bytes()
    for read in (tw.load, RunFrames):
        with pytest.raises(RunFileError, match=message):
            read(path)
    for command in (["info"], ["view"], ["resume", "--until", "9"]):
        assert main([*command, str(path)]) == 1
    assert path.read_bytes() == before


def assert_used_or_refused(path):
    """A model that loads can be read, and either steps or says why not."""
    try:
        sim = tw.load(path)
    except RunFileError as error:
        assert "run.vtkhdf" in str(error)
        return
    assert np.isfinite(sim.terrain.elevation).any()
    repr(sim), getattr(sim, "tracks", None), getattr(sim, "gauges", None)
    try:
        sim.step(2)
    except tw.SimulationError:
        return
    inside = ~np.isnan(sim.terrain.elevation)
    np.testing.assert_array_equal(inside, ~np.isnan(sim._terrain.elevation))
    if hasattr(sim, "depth"):
        assert (sim.depth[inside] >= 0).all()


@for_all(MODELS, st.data(), few=40, many=4000)
def test_a_changed_document_is_used_or_refused(model, data):
    with copy_of(model) as path:
        changed = data.draw(replaced_within(json.loads(document_of(path)), ODD_VALUES))
        put_document(path, json.dumps(changed))
        assert_used_or_refused(path)


@for_all(MODELS, st.data(), few=40, many=4000)
def test_a_changed_state_is_used_or_refused(model, data):
    with copy_of(model) as path:
        with h5py.File(path) as file:
            name = "restart/arrays/" + data.draw(one_of(*file["restart/arrays"]))
            values = file[name][...]
        change = data.draw(one_of("value", "value", "value", "gone", "cut", "doubled", "type"))
        if change == "value" and values.size:
            odd = (np.nan, np.inf, -1, 0, 0.5, 1e300, -1e11, 1e11)
            odd = odd if values.dtype.kind == "f" else (0, 3, 255, np.iinfo(values.dtype).max)
            values[data.draw(st.integers(0, values.size - 1))] = data.draw(one_of(*odd))
        put_document(path, json.dumps(json.loads(document_of(path)) | {"checksums": {}}))
        others = {"gone": None, "cut": values[1:], "doubled": np.tile(values, 2)}
        replace(path, name, (others | {"type": values.astype("S8")}).get(change, values))
        assert_used_or_refused(path)


@for_all(MODELS, st.data(), few=30, many=3000)
def test_a_file_that_is_cut_or_overwritten_is_read_rightly_or_refused(model, data):
    with copy_of(model) as path:
        right = tw.load(path)
        content = whole(model)
        start = data.draw(st.randoms(use_true_random=True)).randrange(len(content))
        patch = data.draw(st.none() | st.binary(min_size=1, max_size=8) | st.just(bytes(512)))
        rest = b"" if patch is None else patch + content[start + len(patch) :]
        path.write_bytes(content[:start] + rest)
        try:
            np.testing.assert_equal(tw.load(path)._state(), right._state())
            frames = RunFrames(path)
            frames.read(2, *frames.fields)
        except RunFileError as error:
            assert "run.vtkhdf" in str(error)


def test_a_heap_that_would_hang_hdf5_is_refused(path):
    content = path.read_bytes()
    first_object = content.rindex(b"GCOL") + 16
    path.write_bytes(content[:first_object] + bytes(16) + content[first_object + 16 :])
    assert_refused(path, "heap at byte .* is broken")


def test_an_array_that_was_zeroed_is_refused(path):
    with h5py.File(path) as file:
        chunk = file["restart/arrays/u"].id.get_chunk_info(0)
    with path.open("r+b") as raw:
        raw.seek(chunk.byte_offset)
        raw.write(bytes(chunk.size))
    with pytest.raises(RunFileError, match="u fails its checksum"):
        tw.load(path)


@pytest.mark.parametrize("name", ["restart/arrays/depth", "time", "VTKHDF/PointData/depth"])
@pytest.mark.parametrize("way", ["link", "storage", "view", "filter"])
def test_values_kept_elsewhere_are_not_read(path, name, way):
    other, raw = str(path.with_name("other.h5")), path.with_name("values.raw")
    with h5py.File(path, "r+") as file:
        values = file[name][...]
        with h5py.File(other, "w") as outside:
            outside["values"] = values
        values.tofile(raw)
        del file[name]
        like = {"shape": values.shape, "dtype": values.dtype}
        if way == "link":
            file[name] = h5py.ExternalLink(other, "values")
        elif way == "storage":
            file.create_dataset(name, **like, external=[(raw, 0, values.nbytes)])
        elif way == "view":
            layout = h5py.VirtualLayout(**like)
            layout[...] = h5py.VirtualSource(other, "values", values.shape)
            file.create_virtual_dataset(name, layout)
        else:
            file.create_dataset(name, **like, compression=500, allow_unknown_filter=True)
    assert_refused(path, f"is not read, because its '/{name}'")


@pytest.mark.parametrize("link", ["soft", "circle"])
def test_links_within_the_file_are_only_for_paraview(path, link):
    with h5py.File(path, "r+") as file:
        file["restart/more"] = h5py.SoftLink("/VTKHDF") if link == "soft" else file["restart"]
    assert_refused(path, "'/restart/more' is a link")


def test_a_file_that_gains_a_link_is_refused_by_its_reader_and_its_writer(path):
    frames, sim = RunFrames(path), tw.load(path)
    replace(path, "depth", h5py.ExternalLink("other.h5", "depth"))
    with pytest.raises(RunFileError, match="is a link"):
        frames.read(0, "depth")
    with pytest.raises(FileExistsError):
        sim.run(3, path)


@pytest.mark.parametrize("model", ["shallow-water", "voxels"])
@pytest.mark.parametrize(
    "form",
    [
        "{}",
        "+init={}:1",
        'PROJCS["a",EXTENSION["PROJ4","+proj=merc +nadgrids={}"]]',
        'BOUNDCRS[PARAMETERFILE["Latitude and longitude difference file","{}"]]',
    ],
)
def test_a_stored_crs_cannot_name_a_file(model, form):
    wkt = rasterio.CRS.from_user_input(full_scenes.CRS).to_wkt()
    with copy_of(model) as path:
        path.with_name("site.prj").write_text(wkt)
        named = form.format(path.with_name("site.prj"))
        put_document(path, document_of(path).replace(json.dumps(wkt), json.dumps(named)))
        with pytest.raises(RunFileError, match="is not WKT that stands by itself"):
            tw.load(path)


@pytest.mark.parametrize("crs", ["EPSG:27700", "EPSG:3857", "EPSG:7415", "+proj=tmerc +lon_0=9"])
def test_ordinary_systems_come_back(tmp_path, crs):
    sim = tw.ShallowWater(tw.Terrain(np.zeros((2, 2)), crs=crs))
    sim.save(tmp_path / "run.vtkhdf")
    assert tw.load(tmp_path / "run.vtkhdf").terrain.crs == sim.terrain.crs


def test_only_thalwegs_own_classes_are_made(path):
    put_document(path, document_of(path).replace('"Evaporation"', '"os.getpid"'))
    with pytest.raises(RunFileError, match="os.getpid"):
        tw.load(path)
    put_document(path, "[" * 100_000)
    with pytest.raises(RunFileError, match="recursion"):
        tw.load(path)


def test_a_small_file_cannot_claim_a_large_array(path):
    with h5py.File(path, "r+") as file:
        for name in ("restart/arrays/depth", "time"):
            del file[name]
            file.create_dataset(name, (10**8,), "f8", chunks=(1000,))
    assert_refused(path, "claims 800,000,000 bytes")


def test_what_lies_beside_a_run_is_not_followed(path):
    sibling, precious = path.with_name("run.bodies.vtkhdf"), path.with_name("notes.txt")
    sim = tw.load(path)
    os.mkfifo(sibling)
    with pytest.raises(FileExistsError, match="meshes would replace this file"):
        sim.run(3, path)
    sibling.unlink()
    precious.write_text("keep")
    path.with_name(".run.vtkhdf.draft").symlink_to(precious)
    with pytest.raises(OSError, match="symbolic link"):
        sim.save(path, overwrite=True)
    assert precious.read_text() == "keep"

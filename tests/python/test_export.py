"""`thalweg export`, read back by VTK. tests/validation/test_paraview.py has ParaView read it."""

from xml.etree import ElementTree

import numpy as np
import pytest
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkIOXML import vtkXMLImageDataReader

import thalweg as tw
from support.body_scenes import jumble
from support.scenes import coast
from thalweg.cli import main


def listed(index):
    entries = ElementTree.parse(index).iter("DataSet")
    return {float(entry.get("timestep")): index.parent / entry.get("file") for entry in entries}


@pytest.mark.parametrize("scene", [coast, tw.examples.dam_break])
@pytest.mark.parametrize("until", [0, 3])
def test_each_frame_becomes_an_image(tmp_path, scene, until):
    sim, run = scene(), tmp_path / "R&D run.vtkhdf"
    sim.run(until, run, every=2)
    assert main(["export", str(run)]) == 0
    frames = listed(run.with_suffix(".pvd"))
    assert list(frames) == ([0, 2, 3] if until else [0])
    reader = vtkXMLImageDataReader(file_name=str(frames[until]))
    reader.Update()
    image = reader.GetOutput()
    assert image.GetBounds()[:2] == pytest.approx(sim.terrain.x[[0, -1]])
    for name in ("depth", "bed"):
        values = vtk_to_numpy(image.GetPointData().GetArray(name))
        np.testing.assert_array_equal(values, np.float32(getattr(sim, name)).ravel())


def test_an_export_is_replaced_only_when_asked(tmp_path, capsys):
    run, command = tmp_path / "run.vtkhdf", ["export", str(tmp_path / "run.vtkhdf")]
    jumble().run(1, run, every=0.25)
    assert main(command) == 0
    assert all(path.exists() for path in listed(tmp_path / "run.bodies.pvd").values())
    (tmp_path / "run-frames/notes.txt").touch()
    jumble().run(1, run, overwrite=True)
    assert main(command) == 1
    assert "--overwrite" in capsys.readouterr().err
    assert len(listed(tmp_path / "run.pvd")) == 5
    assert main([*command, "--overwrite"]) == 0
    left = sorted(path.name for path in (tmp_path / "run-frames").iterdir())
    assert left == ["frame-00000.vti", "frame-00001.vti", "notes.txt"]


def test_bad_names_are_refused_before_anything_is_written(tmp_path, capsys):
    run, text = tmp_path / "run.vtkhdf", tmp_path / "notes.txt"
    coast().save(run)
    text.write_text("not a run")
    for arguments, cause in [
        ([text], "not a thalweg run file"),
        ([run, "--output", run, "--overwrite"], "must end in .pvd"),
        ([run, "--output", tmp_path / "absent/run.pvd"], "folder does not exist"),
    ]:
        assert main(["export", *map(str, arguments)]) == 1
        assert cause in capsys.readouterr().err
    assert sorted(tmp_path.iterdir()) == [text, run]

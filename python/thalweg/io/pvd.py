"""Copies a run file into VTK's XML formats, which every ParaView reads."""

import errno
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from xml.etree import ElementTree

from vtkmodules.vtkIOHDF import vtkHDFReader
from vtkmodules.vtkIOXML import vtkXMLImageDataWriter, vtkXMLPolyDataWriter

from thalweg.io.body_meshes import meshes_of
from thalweg.io.paths import require_folder_for
from thalweg.io.run_file import RunFileError
from thalweg.io.run_frames import RunFrames


def _folder_of(index: Path) -> Path:
    return index.with_name(f"{index.stem}-frames")


def export_pvd(run: Path, index: Path, *, overwrite: bool) -> list[Path]:
    """Writes `index`, and another for any bodies, each with a folder of frames. Returns them."""
    if index.suffix != ".pvd":
        raise ValueError(f"{index} must end in .pvd, or ParaView will not know it")
    frames = RunFrames(run)
    series: dict[Path, tuple[Path, Any]] = {index: (frames.path, vtkXMLImageDataWriter())}
    if meshes := meshes_of(frames.path):
        series[index.with_suffix(".bodies.pvd")] = meshes, vtkXMLPolyDataWriter()
    for each in series:
        for path in (require_folder_for(each), _folder_of(each)):
            if path.exists() and not overwrite:
                why = "this exists; pass --overwrite, or --output with another name"
                raise FileExistsError(errno.EEXIST, why, str(path))
    with TemporaryDirectory(".draft", ".", index.parent) as drafts:
        for each, (source, writer) in series.items():
            _write_series(source, frames.times.tolist(), writer, Path(drafts, each.name))
        for each, (_, writer) in series.items():
            _move_series(Path(drafts, each.name), each, writer.GetDefaultFileExtension())
    return list(series)


def _move_series(draft: Path, index: Path, ending: str) -> None:
    folder = _folder_of(index)
    folder.mkdir(exist_ok=True)
    # The index goes first and comes last, so that none ever lists frames of two runs.
    for earlier in (index, *folder.glob(f"frame-[0-9]*.{ending}")):
        earlier.unlink(missing_ok=True)
    for frame in list(_folder_of(draft).iterdir()):
        shutil.move(frame, folder / frame.name)
    draft.replace(index)


def _write_series(source: Path, times: list[float], writer: Any, index: Path) -> None:
    folder, ending = _folder_of(index), writer.GetDefaultFileExtension()
    folder.mkdir()
    reader, failures = vtkHDFReader(), []
    reader.AddObserver("ErrorEvent", lambda *event: failures.append(event))
    reader.SetFileName(str(source))
    root = ElementTree.Element("VTKFile", type="Collection", version="1.0")
    collection = ElementTree.SubElement(root, "Collection")
    for number, time in enumerate(times):
        reader.SetStep(number)
        reader.Update()
        if failures or reader.GetTimeValue() != time:
            raise RunFileError(f"{source} has no whole frame at {time:g}; is it being written?")
        path = folder / f"frame-{number:05}.{ending}"
        writer.SetInputData(reader.GetOutputDataObject(0))
        writer.SetFileName(str(path))
        writer.SetDataModeToBinary()  # ParaView 5 on a recent Expat cannot parse appended data
        name = f"{folder.name}/{path.name}"
        if not writer.Write() or writer.GetErrorCode():
            raise OSError(f"{name} could not be written; is the disk full?")
        ElementTree.SubElement(collection, "DataSet", timestep=repr(time), file=name)
    ElementTree.indent(root)
    ElementTree.ElementTree(root).write(index, encoding="utf-8", xml_declaration=True)

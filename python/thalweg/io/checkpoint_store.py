"""The checkpoint in a run file: a JSON document, and the arrays that it names."""

import json
import zlib
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

from thalweg.checks import Doubles
from thalweg.io.checkpoint import Checkpoint
from thalweg.io.frame_store import label
from thalweg.io.self_contained import read_numbers

_CHUNK = 1 << 17
_SMALLEST_CHUNK = 256


class CheckpointStore:
    """Keeps one checkpoint under /restart, overwritten in place so that the file does not grow."""

    def __init__(self, file: h5py.File) -> None:
        self._group = file.require_group("restart")
        self._arrays = self._group.require_group("arrays")
        #: Read-only arrays, such as the terrain, that are in the file already.
        self._written: dict[str, Doubles] = {}
        self._checksums: dict[str, int] = {}

    def write(self, checkpoint: Checkpoint, identity: str) -> None:
        for name in set(self._arrays) - set(checkpoint.arrays):
            del self._arrays[name]
        written, self._written = self._written, {}
        # Each is looked up once: across ranks, that gathers it.
        for name, values in checkpoint.arrays.items():
            if written.get(name) is not values:
                _put(self._arrays, name, flat := values.ravel())
                self._checksums[name] = _checksum(flat)
            if not values.flags.writeable:
                self._written[name] = values
        checksums = {name: self._checksums[name] for name in checkpoint.arrays}
        text = json.dumps(checkpoint.document | {"checksums": checksums}).encode()
        _put(self._group, "document", np.frombuffer(text, np.uint8))
        if "identity" in self._group.attrs:
            self._group.attrs.modify("identity", np.bytes_(identity))
        else:
            label(self._group, {"identity": identity})


def _checksum(flat: NDArray[Any]) -> int:
    """HDF5's own passes a chunk that was lost or zeroed."""
    return zlib.crc32(flat.view(np.uint8).data)


def _put(group: h5py.Group, name: str, values: NDArray[Any]) -> None:
    if name in group and group[name].dtype != values.dtype:
        del group[name]
    if name not in group:
        chunk = min(max(values.size, _SMALLEST_CHUNK), _CHUNK)
        group.create_dataset(
            name, (0,), values.dtype, maxshape=(None,), chunks=(chunk,), fletcher32=True
        )
    group[name].resize(values.shape)
    group[name][...] = values


def read_identity(file: h5py.File) -> str:
    """A random name that each new checkpoint gets."""
    return str(file["restart"].attrs["identity"].decode())


def read_document(file: h5py.File) -> dict[str, Any]:
    return dict(json.loads(read_numbers(file, "restart/document").tobytes()))


def read_arrays(file: h5py.File, prefix: str = "") -> dict[str, NDArray[Any]]:
    arrays = file["restart/arrays"]
    return {name: read_numbers(arrays, name) for name in arrays if name.startswith(prefix)}


def read_checkpoint(file: h5py.File) -> Checkpoint:
    document, arrays = read_document(file), read_arrays(file)
    for name, checksum in dict(document.pop("checksums", {})).items():
        if _checksum(arrays[name]) != checksum:
            raise ValueError(f"the checkpoint's {name} fails its checksum")
    return Checkpoint(document, arrays)

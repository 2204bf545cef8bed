"""Keeps the reading of a run file within that file, and within what a file of its size can hold."""

import math
from typing import Any

import h5py
import numpy as np
from h5py import h5d, h5g, h5l, h5o, h5z
from numpy.typing import NDArray

from thalweg.machine import require_memory

#: Any other would be loaded as a plug-in, or is one that thalweg has never written.
_FILTERS = (h5z.FILTER_DEFLATE, h5z.FILTER_SHUFFLE, h5z.FILTER_FLETCHER32)
#: Only ParaView reads this group. It holds links and views into the same file.
_VIEWS = b"/VTKHDF/"
#: Deflate packs no more bytes than this into one.
_MOST_PACKING = 1032


class LinkError(ValueError):
    """A part of a run file that would be read from elsewhere."""


def require_self_contained(file: h5py.File) -> None:
    """Looks at every link before it follows it, and at every array's storage before any read."""
    root = h5g.open(file.id, b"/")
    groups, seen = [(b"/", root)], {root}
    while groups:
        prefix, group = groups.pop()
        names: list[bytes] = []
        group.links.iterate(names.append)
        for name in names:
            path, kind = prefix + name, group.links.get_info(name).type
            if kind == h5l.TYPE_SOFT and path.startswith(_VIEWS):
                continue
            if kind != h5l.TYPE_HARD or b"/" in name:
                raise _refusal(path, "is a link")
            node = h5o.open(group, name)
            if isinstance(node, h5d.DatasetID):
                _require_own_storage(path, node)
            elif isinstance(node, h5g.GroupID):
                if node in seen:
                    raise _refusal(path, "is a link")
                seen.add(node)
                groups.append((path + b"/", node))


def _require_own_storage(path: bytes, array: h5d.DatasetID) -> None:
    storage = array.get_create_plist()
    if storage.get_external_count():
        raise _refusal(path, "keeps its values in another file")
    if storage.get_layout() == h5d.VIRTUAL:
        sources = map(storage.get_virtual_filename, range(storage.get_virtual_count()))
        if not path.startswith(_VIEWS) or set(sources) - {"."}:
            raise _refusal(path, "takes its values from elsewhere")
    for index in range(storage.get_nfilters()):
        if (code := storage.get_filter(index)[0]) not in _FILTERS:
            raise _refusal(path, f"needs the HDF5 filter {code}")


def _refusal(path: bytes, fault: str) -> LinkError:
    return LinkError(f"its {path.decode(errors='replace')!r} {fault}")


def read_numbers(group: h5py.Group, name: str, frame: int | None = None) -> NDArray[Any]:
    """A whole array, or one frame of it. What its shape claims is checked before it is believed."""
    array = group[name]
    is_plain = isinstance(array, h5py.Dataset) and not array.is_virtual
    if not is_plain or array.dtype.kind not in "biuf" or not array.shape:
        raise ValueError(f"{name} is not an array of numbers")
    shapes = array.shape[frame is not None :], array.chunks or ()
    size = array.dtype.itemsize * max(map(math.prod, shapes))
    if size > _MOST_PACKING * group.file.id.get_filesize():
        raise ValueError(f"{name} claims {size:,} bytes, which is more than the file can hold")
    require_memory(f"the run file's {name}", size)
    return np.asarray(array[... if frame is None else frame])

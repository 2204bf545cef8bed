"""The frames in a run file. docs/run-file.md gives the layout.

The values live in the root group as netCDF variables; /VTKHDF holds only links and views.
"""

import math
from collections.abc import Mapping
from typing import Any

import h5py
import numpy as np
from h5py import h5d, h5p, h5s, h5t

from thalweg.checks import Floats
from thalweg.io.chunk_packer import PACKING, ChunkPacker
from thalweg.io.variables import GLOBAL_ATTRIBUTES, Coordinates, grid_mapping

_CHUNK_CELLS = 1 << 20
_VECTORS = {"velocity": ("u", "v"), "flow": ("flow_x", "flow_y", "flow_z")}


def label(node: h5py.HLObject, attributes: Mapping[str, Any]) -> None:
    """Sets attributes: numbers, or fixed-length strings, which every reader accepts."""
    for key, value in attributes.items():
        if not isinstance(value, str):
            node.attrs[key] = np.array(value, np.float64, ndmin=1)
            continue
        text = value.encode()
        kind = h5py.string_dtype("ascii" if value.isascii() else "utf-8", max(len(text), 1))
        node.attrs[key] = np.array(text, kind)


def _growing(group: h5py.Group, name: str, dtype: str) -> h5py.Dataset:
    return group.create_dataset(name, (0,), dtype, maxshape=(None,), chunks=(256,))


class FrameStore:
    """Appends frames to an open HDF5 file, and lays the file out if it is new."""

    def __init__(self, file: h5py.File, coordinates: Coordinates, packer: ChunkPacker) -> None:
        self._file = file
        self._packer = packer
        self._coordinates = coordinates
        self._shape = coordinates.shape
        # VTK wants no axis for a single layer or a single row.
        self._image_shape = (*(side for side in self._shape[:-1] if side > 1), self._shape[-1])
        if "VTKHDF" not in file:
            self._create_axes()
            self._create_image()
        self._times = file["time"]
        self._points = file["VTKHDF/PointData"]
        self._steps = file["VTKHDF/Steps"]
        #: The arrays last seen for the steady fields, which need not be compared again.
        self._unchanged: dict[str, Floats] = {}

    @property
    def count(self) -> int:
        return len(self._times)

    @property
    def last_time(self) -> float:
        return float(self._times[-1]) if len(self._times) else -math.inf

    def append(
        self, time: float, fields: Mapping[str, Floats], steady: Mapping[str, Floats]
    ) -> None:
        """Adds a frame. A `steady` field is stored once, with no time axis, until it changes."""
        self._packer.flush()
        index = len(self._times)
        moving = dict(fields)
        for name, values in steady.items():
            if self._has_moved(name, values, index):
                moving[name] = values
        for name, values in moving.items():
            if name not in self._file:
                self._create_series(name, values.dtype.str if values.itemsize == 1 else "f4")
            variable = self._file[name]
            variable.resize(index + 1, axis=0)
            self._packer.put(variable, index, values)
        for name, components in _VECTORS.items():
            # VTK and ParaView disagree on the shape of a vector in one column of voxels.
            is_readable = len(self._shape) < 3 or self._shape[-1] > 1
            if components[-1] in fields and name not in self._points and is_readable:
                self._create_view(name, components)
                self._set_offsets(name, "frame")
        self._times.resize((index + 1,))
        self._times[index] = time
        self._list_steps(since=index)

    def put_maps(self, maps: Mapping[str, Floats]) -> None:
        """Writes or replaces fields that have no time axis."""
        for name, values in maps.items():
            # Uncompressed, so that each new version fits where the last one was.
            variable = self._file[name] if name in self._file else self._create_map(name, False)
            variable[...] = values.astype(np.float32)

    def drop_after(self, time: float) -> None:
        kept = int(np.searchsorted(self._times[...], time, side="right"))
        if kept < len(self._times):
            for name in ["time", *self._points]:
                if name in self._file and self._file[name].maxshape[0] is None:
                    self._file[name].resize(kept, axis=0)
            self._list_steps(since=max(kept - 1, 0))

    def _has_moved(self, name: str, values: Floats, frames: int) -> bool:
        if name not in self._file:
            self._create_map(name, True)[...] = values.astype(np.float32)
        elif self._file[name].ndim > len(self._shape):
            return True
        elif self._unchanged.get(name) is not values:
            stored = self._file[name][...]
            if not np.array_equal(stored, values.astype(np.float32), equal_nan=True):
                self._turn_into_series(name, stored, frames)
                return True
        self._unchanged[name] = values
        return False

    def _turn_into_series(self, name: str, values: Floats, frames: int) -> None:
        for axis, scale in zip(self._file[name].dims, self._coordinates.dimensions, strict=True):
            axis.detach_scale(self._file[scale])
        del self._points[name], self._steps["PointDataOffsets"][name], self._file[name]
        variable = self._create_series(name)
        variable.resize(frames, axis=0)
        for index in range(frames):
            variable[index] = values

    def _list_steps(self, since: int) -> None:
        # vtkHDFReader takes a file of one step for a static one and misreads its shapes, so a
        # lone frame is listed twice.
        frames = len(self._times)
        steps = max(frames, 2)
        listed = np.minimum(np.arange(since, steps), frames - 1)
        times = self._times[since:][listed - since]
        for name, values in (("Values", times), ("frame", listed), ("zero", 0)):
            self._steps[name].resize((steps,))
            self._steps[name][since:] = values
        self._steps.attrs.modify("NSteps", steps)

    def _create_axes(self) -> None:
        file, coordinates = self._file, self._coordinates
        label(file, GLOBAL_ATTRIBUTES)
        if coordinates.crs_wkt:
            label(file.create_dataset("crs", data=np.int32(0)), grid_mapping(coordinates.crs_wkt))
        _growing(file, "time", "f8")
        for name, centres in zip("xyz", coordinates.centres, strict=False):
            file.create_dataset(name, data=centres)
        for name in ("time", *coordinates.dimensions):
            label(file[name], coordinates.axis_attributes(name))
            file[name].make_scale(name)

    def _create_image(self) -> None:
        centres, spacing = self._coordinates.centres, self._coordinates.spacing
        unused = 3 - len(centres)
        image = self._file.create_group("VTKHDF")
        label(image, {"Type": "ImageData"})
        image.attrs["Version"] = [2, 2]
        extent = [end for axis in centres for end in (0, len(axis) - 1)]
        image.attrs["WholeExtent"] = extent + [0, 0] * unused
        image.attrs["Origin"] = [axis[0] for axis in centres] + [0.0] * unused
        image.attrs["Spacing"] = [*spacing] + [1.0] * unused
        image.attrs["Direction"] = np.eye(3).ravel()
        image.create_group("PointData")
        steps = image.create_group("Steps")
        steps.attrs["NSteps"] = 0
        steps.create_group("PointDataOffsets")
        for name, dtype in (("Values", "f8"), ("frame", "i8"), ("zero", "i8")):
            _growing(steps, name, dtype)

    def _create_variable(
        self, name: str, dtype: str = "f4", *, timed: bool, compressed: bool
    ) -> h5py.Dataset:
        rows = max(_CHUNK_CELLS // math.prod(self._shape[1:]), 1)
        chunk = (min(rows, self._shape[0]), *self._shape[1:])
        variable = self._file.create_dataset(
            name,
            shape=(0,) * timed + self._shape,
            maxshape=(None,) * timed + self._shape,
            chunks=(1,) * timed + chunk,
            dtype=dtype,
            fillvalue=np.nan if dtype == "f4" else None,
            **(PACKING if compressed else {}),
        )
        label(variable, self._coordinates.field_attributes(name))
        if dtype == "f4":
            variable.attrs["_FillValue"] = np.array([np.nan], np.float32)
        scales = ("time",) * timed + self._coordinates.dimensions
        for axis, scale in zip(variable.dims, scales, strict=True):
            axis.attach_scale(self._file[scale])
        self._set_offsets(name, "frame" if timed else "zero")
        return variable

    def _set_offsets(self, name: str, table: str) -> None:
        self._steps["PointDataOffsets"][name] = h5py.SoftLink(self._steps[table].name)

    def _create_series(self, name: str, dtype: str = "f4") -> h5py.Dataset:
        variable = self._create_variable(name, dtype, timed=True, compressed=True)
        if self._image_shape == self._shape:
            self._points[name] = h5py.SoftLink(variable.name)
        else:
            self._create_view(name, (name,))
        return variable

    def _create_map(self, name: str, compressed: bool) -> h5py.Dataset:
        variable = self._create_variable(name, timed=False, compressed=compressed)
        view = h5py.VirtualLayout((1, *self._image_shape), "f4")
        view[0] = h5py.VirtualSource(".", name, self._shape)
        self._points.create_virtual_dataset(name, view)
        return variable

    def _create_view(self, name: str, components: tuple[str, ...]) -> None:
        """A series that grows with its components. Several make a 3-vector, padded with 0."""

        def frames(shape: tuple[int, ...], component: int | None = None) -> h5s.SpaceID:
            width, place = ((), ()) if component is None else ((3,), (component,))
            space = h5s.create_simple((0, *shape, *width), (h5s.UNLIMITED, *shape, *width))
            space.select_hyperslab(
                start=(0,) * (1 + len(shape)) + place,
                count=(h5s.UNLIMITED,) + (1,) * len(shape + place),
                block=(1, *shape) + (1,) * len(place),
            )
            return space

        mapping = h5p.create(h5p.DATASET_CREATE)
        mapping.set_fill_value(np.zeros(1, "f4"))
        for index, component in enumerate(components):
            view = frames(self._image_shape, index if len(components) > 1 else None)
            mapping.set_virtual(view, b".", f"/{component}".encode(), frames(self._shape))
        h5d.create(self._points.id, name.encode(), h5t.IEEE_F32LE, view, dcpl=mapping)

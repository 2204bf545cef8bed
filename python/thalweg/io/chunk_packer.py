"""Compresses a frame's fields on a thread of their own, while the solver goes on."""

import zlib
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

#: What a variable must be made with for its chunks to come from here.
PACKING = {"compression": "gzip", "compression_opts": 1, "shuffle": True}
#: A field of fewer values is not worth handing over.
_LEAST_VALUES = 1 << 14


def _packed(values: NDArray[Any], dtype: np.dtype[Any], rows: int) -> list[bytes]:
    """Chunks of `rows` rows, as HDF5's shuffle and gzip filters would leave them."""
    chunks = []
    for first in range(0, len(values), rows):
        chunk = np.zeros((rows, *values.shape[1:]), dtype)
        chunk[: len(values) - first] = values[first : first + rows]
        shuffled = np.ascontiguousarray(chunk.view(np.uint8).reshape(-1, dtype.itemsize).T)
        chunks.append(zlib.compress(shuffled.data, 1))
    return chunks


class ChunkPacker:
    """HDF5 itself stays on the caller's thread. The other thread ends with `close`."""

    def __init__(self) -> None:
        self._pool = ThreadPoolExecutor(1, "thalweg-packer")
        self._pending: list[tuple[h5py.Dataset, int, Future[list[bytes]]]] = []

    def put(self, variable: h5py.Dataset, index: int, values: NDArray[Any]) -> None:
        """Sets `variable[index]` by the next `flush`. Until then `values` must not change."""
        if values.size < _LEAST_VALUES:
            variable[index] = values.astype(variable.dtype, copy=False)
        else:
            chunks = self._pool.submit(_packed, values, variable.dtype, variable.chunks[1])
            self._pending.append((variable, index, chunks))

    def flush(self) -> None:
        pending, self._pending = self._pending, []
        for variable, index, chunks in pending:
            for number, chunk in enumerate(chunks.result()):
                corner = (index, number * variable.chunks[1]) + (0,) * (variable.ndim - 2)
                variable.id.write_direct_chunk(corner, chunk)

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)

"""Heightmaps with no header, as game engines and terrain tools save them."""

import math
from pathlib import Path
from typing import Any

import numpy as np

from thalweg import checks
from thalweg.io.rasters.grid import Grid
from thalweg.io.rasters.source import Source

RAW_TYPES = {".raw": "u2", ".r16": "u2", ".r32": "f4"}
_BYTE_ORDERS = {"little": "<", "big": ">"}


def _roughness(values: Any) -> float:
    return float(np.abs(np.diff(values[:: len(values) // 64 + 1].astype(np.float64))).sum())


def read_raw(path: Path, shape: Any, byte_order: str | None) -> Source:
    order = checks.choice("byte_order", byte_order or "little", _BYTE_ORDERS)
    dtype = np.dtype(_BYTE_ORDERS[order] + RAW_TYPES[path.suffix.lower()])
    size = path.stat().st_size
    if shape is None:
        rows = columns = math.isqrt(size // dtype.itemsize)
    elif isinstance(shape, tuple | list) and len(shape) == 2:
        rows, columns = (checks.count("shape", count, least=1) for count in shape)
    else:
        raise TypeError(f"shape must be (rows, columns), not {checks.brief(shape)}")
    if size == 0 or rows * columns * dtype.itemsize != size:
        raise ValueError(
            f"{path} has {size:,} bytes, which is not {shape or 'a square'} of "
            f"{8 * dtype.itemsize}-bit values; pass its shape=(rows, columns)"
        )
    stored = np.memmap(path, dtype, "r", shape=(rows, columns))
    white = 65535 if dtype.kind == "u" else None
    swapped = stored.view(dtype.newbyteorder())
    if white and byte_order is None and _roughness(stored) > 4 * _roughness(swapped):
        raise ValueError(
            f"{path} is far smoother read as big-endian; pass byte_order='big', or 'little' if "
            "it is meant to be rough"
        )
    grid = Grid.from_corner(stored.shape, (0, 0), (1, 1), None)
    return Source(
        path,
        grid,
        lambda rows, columns: np.array(stored[rows, columns], np.float64),
        dtype,
        placed=False,
        white=white,
    )

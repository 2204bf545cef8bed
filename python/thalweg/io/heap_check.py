"""HDF5 never returns from a global heap that has an object of no size, so each is checked first."""

import io
import os
import struct
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

_SIGNATURE = b"GCOL\x01\0\0\0"
#: Of a heap or an object in it: an index, and a size in bytes.
_HEADER = struct.Struct("<H6xQ")


class HeapCheckingReader(io.RawIOBase):
    def __init__(self, raw: io.RawIOBase) -> None:
        self._raw = raw

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        return self._raw.seek(offset, whence)

    def readinto(self, buffer: "WriteableBuffer") -> int:
        start = self._raw.tell()
        count = self._raw.readinto(buffer) or 0
        if memoryview(buffer).cast("B")[: len(_SIGNATURE)] == _SIGNATURE:
            self._check_heap(start)
            self._raw.seek(start + count)
        return count

    def _header_at(self, place: int) -> tuple[int, int]:
        self._raw.seek(place)
        return _HEADER.unpack(self._raw.read(_HEADER.size) or b"")

    def _check_heap(self, start: int) -> None:
        place, end = start + _HEADER.size, start + self._header_at(start)[1]
        while place + _HEADER.size <= end:
            index, size = self._header_at(place)
            # Index 0 is the free space, whose size includes its header.
            size = _HEADER.size + (size + 7) // 8 * 8 if index else size
            if not 0 < size <= end - place:
                raise ValueError(f"its heap at byte {start:,} is broken")
            place += size

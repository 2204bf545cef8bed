"""A file that changes all at once, or not at all, whenever its writer dies.

An HDF5 flush is many writes, and a kill between two of them can ruin the file. Here, new bytes go
past the committed end, where no reader looks, and changes to committed bytes wait in memory. A
commit appends those changes as a journal, copies them into place, and cuts the journal off. A file
that ends in a whole journal was killed during the copy, which is then done again.
"""

import errno
import io
import os
import struct
import zlib
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Self

from thalweg.io import locks

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer, WriteableBuffer

_PAGE = 16384
_PAGE_NUMBER = struct.Struct("<Q")
_RECORD = _PAGE_NUMBER.size + _PAGE
#: The journal's offset, its CRC-32, and a mark.
_TRAILER = struct.Struct("<QI16s")
_MARK = b"thalweg journal1"
#: A file's device, inode, size and time of change.
Stamp = tuple[int, int, int, int]


def _name(error: BaseException, path: Path) -> None:
    if isinstance(error, OSError) and error.filename is None:
        error.filename = str(path)


class AtomicFile(io.RawIOBase):
    """A binary file for h5py. Writes never raise; the next `check` or `commit` does."""

    def __init__(self, descriptor: int, path: Path, *, writer: bool) -> None:
        super().__init__()
        self._descriptor = descriptor
        self._path = path
        self._writer = writer
        self._position = 0
        self._pages: dict[int, bytearray] = {}
        self._failure: OSError | None = None
        #: Bytes before this must not be overwritten or cut off, except by a commit.
        self._protected = self._size = os.fstat(descriptor).st_size

    @classmethod
    def for_writing(cls, path: Path, *, fresh: bool = False) -> Self:
        """Takes the writer's lock, and finishes any commit that a dead writer began."""
        # A link under a draft's name must not lead to another file being emptied.
        flags = os.O_RDWR | (os.O_CREAT | os.O_NOFOLLOW if fresh else 0)
        file = cls(os.open(path, flags, 0o666), path, writer=False)
        try:
            if not locks.become_writer(file._descriptor):
                raise FileExistsError(errno.EEXIST, "another run is writing this file", str(path))
            file._writer = True
            if fresh:
                os.ftruncate(file._descriptor, 0)
            with locks.committing(file._descriptor):
                if file._read_journal():
                    file._apply()
        except BaseException as error:
            file._writer = False
            file.close()
            _name(error, path)
            raise
        return file

    @classmethod
    def for_reading(cls, path: Path) -> Self:
        """The file as of its last commit. A live writer's next commit waits until it is closed."""
        file = cls(os.open(path, os.O_RDONLY), path, writer=False)
        try:
            locks.hold_off_commits(file._descriptor)
            file._read_journal()
        except BaseException as error:
            file.close()
            _name(error, path)
            raise
        return file

    @property
    def has_pending_changes(self) -> bool:
        return bool(self._pages)

    @property
    def stamp(self) -> Stamp:
        status = os.fstat(self._descriptor)
        return status.st_dev, status.st_ino, status.st_size, status.st_ctime_ns

    def _read_journal(self) -> bool:
        self._protected = self._size = os.fstat(self._descriptor).st_size
        end = self._size - _TRAILER.size
        trailer = os.pread(self._descriptor, _TRAILER.size, max(end, 0))
        if len(trailer) < _TRAILER.size or not trailer.endswith(_MARK):
            return False
        start, expected, _ = _TRAILER.unpack(trailer)
        if start > end or (end - start) % _RECORD:
            return False
        pages, checksum = {}, 0
        for offset in range(start, end, _RECORD):
            record = os.pread(self._descriptor, _RECORD, offset)
            checksum = zlib.crc32(record, checksum)
            pages[_PAGE_NUMBER.unpack_from(record)[0]] = bytearray(record[_PAGE_NUMBER.size :])
        if checksum != expected:
            return False
        self._pages, self._size = pages, start
        return True

    def _write_through(self, data: "ReadableBuffer", offset: int) -> None:
        rest = memoryview(data)
        while rest:
            written = os.pwrite(self._descriptor, rest, offset)
            rest, offset = rest[written:], offset + written

    def _page(self, number: int) -> bytearray:
        if number not in self._pages:
            stored = os.pread(self._descriptor, _PAGE, number * _PAGE)
            self._pages[number] = bytearray(stored.ljust(_PAGE, b"\0"))
        return self._pages[number]

    def _overlaps(self, length: int) -> list[tuple[int, slice, slice]]:
        """For each page in the next `length` bytes: its number, its part, and their part."""
        start, end = self._position, self._position + length
        overlaps = []
        for number in range(start // _PAGE, -(-end // _PAGE)):
            base = number * _PAGE
            low, high = max(start, base), min(end, base + _PAGE)
            overlaps.append(
                (number, slice(low - base, high - base), slice(low - start, high - start))
            )
        return overlaps

    def readinto(self, buffer: "WriteableBuffer") -> int:
        view = memoryview(buffer).cast("B")
        stored = os.preadv(self._descriptor, [view], self._position)
        view[stored:] = bytes(len(view) - stored)
        for number, in_page, in_view in self._overlaps(len(view)) if self._pages else ():
            if number in self._pages:
                view[in_view] = self._pages[number][in_page]
        self._position += len(view)
        return len(view)

    def write(self, data: "ReadableBuffer") -> int:
        view = memoryview(data).cast("B")
        direct = self._position >= self._protected and self._failure is None
        if direct:
            try:
                self._write_through(view, self._position)
            except OSError as error:
                self._failure, direct = error, False
        for number, in_page, in_view in self._overlaps(len(view)):
            if not direct or number in self._pages:
                self._page(number)[in_page] = view[in_view]
        self._position += len(view)
        self._size = max(self._size, self._position)
        return len(view)

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        bases = {os.SEEK_SET: 0, os.SEEK_CUR: self._position, os.SEEK_END: self._size}
        self._position = bases[whence] + offset
        return self._position

    def truncate(self, size: int | None = None) -> int:
        self._size = self._position if size is None else size
        return self._size

    def check(self) -> None:
        """Raises the error that a write met, if one did."""
        if self._failure is not None:
            raise OSError(self._failure.errno, self._failure.strerror, str(self._path))

    def commit(self) -> None:
        self.check()
        try:
            with locks.committing(self._descriptor):
                self._append_journal()
                self._apply()
        except OSError as error:
            self._failure = error
            self.check()

    def _append_journal(self) -> None:
        self._size = offset = max(self._size, self._protected)
        os.ftruncate(self._descriptor, offset)
        if offset > self._protected and hasattr(os, "posix_fallocate"):
            # Filling a hole later could find the disk full, half-way through the copy.
            os.posix_fallocate(self._descriptor, self._protected, offset - self._protected)
        checksum = 0
        for number, page in self._pages.items():
            record = _PAGE_NUMBER.pack(number) + page
            checksum = zlib.crc32(record, checksum)
            self._write_through(record, offset)
            offset += _RECORD
        self._write_through(_TRAILER.pack(self._size, checksum, _MARK), offset)
        self._protected = offset + _TRAILER.size

    def _apply(self) -> None:
        for number, page in self._pages.items():
            start = number * _PAGE
            self._write_through(memoryview(page)[: max(self._size - start, 0)], start)
        os.ftruncate(self._descriptor, self._size)
        self._protected = self._size
        self._pages = {}

    def close(self) -> None:
        """Drops whatever has not been committed."""
        if self.closed:
            return
        super().close()
        with suppress(OSError):
            if self._writer and os.fstat(self._descriptor).st_size > self._protected:
                os.ftruncate(self._descriptor, self._protected)
        locks.release(self._descriptor)
        os.close(self._descriptor)

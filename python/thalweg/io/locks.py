"""Advisory locks on single bytes of a file. They end with the process, however it dies.

HDF5's readers use `flock`. On a local disk that does not meet these, so a viewer never blocks a
run. On NFS it is a lock on every byte, which is waited for only briefly.
"""

import errno
import fcntl
import os
import struct
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

_WRITER_BYTE = 0
_COMMIT_BYTE = 1
#: thalweg keeps no lock on this one, so whoever has it has locked the whole file.
_SPARE_BYTE = 2
#: Linux's F_OFD_SETLK and F_OFD_SETLKW, which some builds of Python do not name.
_SET_LOCK, _SET_LOCK_AND_WAIT = 37, 38
_UNSUPPORTED = (errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP)
#: In seconds.
_PATIENCE, _PAUSE = 20.0, 0.05


def _lock(descriptor: int, byte: int, kind: int, *, wait: bool = False) -> bool:
    """False if another has it."""
    try:
        if sys.platform == "linux":
            # These belong to the open file, not the process, so they also keep threads apart.
            command = _SET_LOCK_AND_WAIT if wait else _SET_LOCK
            fcntl.fcntl(descriptor, command, struct.pack("hhqqi4x", kind, os.SEEK_SET, byte, 1, 0))
        else:
            mode = {fcntl.F_RDLCK: fcntl.LOCK_SH, fcntl.F_WRLCK: fcntl.LOCK_EX}.get(kind)
            waiting = 0 if wait else fcntl.LOCK_NB
            fcntl.lockf(descriptor, mode | waiting if mode else fcntl.LOCK_UN, 1, byte)
    except OSError as error:
        if error.errno in (errno.EAGAIN, errno.EACCES) and not wait:
            return False
        # Some cluster file systems have no locks; refusing to write there would help nobody.
        if error.errno not in _UNSUPPORTED:
            raise
    return True


def _outlast_other_programs(descriptor: int, kind: int) -> None:
    deadline = time.monotonic() + _PATIENCE
    while not _lock(descriptor, _SPARE_BYTE, kind):
        if time.monotonic() > deadline:
            raise TimeoutError(
                errno.ETIMEDOUT,
                "another program has locked the file, as ParaView, xarray and h5py do on NFS; "
                "close it there, or start that program with HDF5_USE_FILE_LOCKING=FALSE",
            )
        time.sleep(_PAUSE)
    _lock(descriptor, _SPARE_BYTE, fcntl.F_UNLCK)


def _take(descriptor: int, byte: int, kind: int, *, wait: bool) -> bool:
    """`wait` is for thalweg's own readers and commits, which are sure to end."""
    if _lock(descriptor, byte, kind):
        return True
    _outlast_other_programs(descriptor, kind)
    return _lock(descriptor, byte, kind, wait=wait)


def become_writer(descriptor: int) -> bool:
    """Takes the right to write, unless another run has it."""
    return _take(descriptor, _WRITER_BYTE, fcntl.F_WRLCK, wait=False)


def hold_off_commits(descriptor: int) -> None:
    """Waits for any commit to end, and keeps the next from starting until `release`."""
    _take(descriptor, _COMMIT_BYTE, fcntl.F_RDLCK, wait=True)


def release(descriptor: int) -> None:
    # Closing is not enough: a forked child shares the open file, and would keep its locks.
    for byte in (_WRITER_BYTE, _COMMIT_BYTE, _SPARE_BYTE):
        _lock(descriptor, byte, fcntl.F_UNLCK)


@contextmanager
def committing(descriptor: int) -> Iterator[None]:
    """Waits for readers to finish, and keeps new ones out."""
    _take(descriptor, _COMMIT_BYTE, fcntl.F_WRLCK, wait=True)
    try:
        yield
    finally:
        _lock(descriptor, _COMMIT_BYTE, fcntl.F_UNLCK)

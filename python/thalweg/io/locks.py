"""Advisory locks on single bytes of a file. They end with the process, however it dies.

HDF5's readers use `flock`, which these do not disturb, so a viewer never blocks a run.
"""

import errno
import fcntl
import os
import struct
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_WRITER_BYTE = 0
_COMMIT_BYTE = 1
_UNSUPPORTED = (errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP)


def _lock(descriptor: int, byte: int, kind: int, *, wait: bool) -> None:
    try:
        if sys.platform == "linux":
            # These belong to the open file, not the process, so they also keep threads apart.
            command = fcntl.F_OFD_SETLKW if wait else fcntl.F_OFD_SETLK
            fcntl.fcntl(descriptor, command, struct.pack("hhqqi4x", kind, os.SEEK_SET, byte, 1, 0))
        else:
            mode = {fcntl.F_RDLCK: fcntl.LOCK_SH, fcntl.F_WRLCK: fcntl.LOCK_EX}.get(kind)
            waiting = 0 if wait else fcntl.LOCK_NB
            fcntl.lockf(descriptor, mode | waiting if mode else fcntl.LOCK_UN, 1, byte)
    except OSError as error:
        # Some cluster file systems have no locks; refusing to write there would help nobody.
        if error.errno not in _UNSUPPORTED:
            raise


def become_writer(descriptor: int) -> bool:
    """Takes the right to write, unless another has it."""
    try:
        _lock(descriptor, _WRITER_BYTE, fcntl.F_WRLCK, wait=False)
    except (BlockingIOError, PermissionError):
        return False
    return True


def hold_off_commits(descriptor: int) -> None:
    """Waits for any commit to end, and keeps the next from starting until `release`."""
    _lock(descriptor, _COMMIT_BYTE, fcntl.F_RDLCK, wait=True)


def release(descriptor: int) -> None:
    # Closing is not enough: a forked child shares the open file, and would keep its locks.
    for byte in (_WRITER_BYTE, _COMMIT_BYTE):
        _lock(descriptor, byte, fcntl.F_UNLCK, wait=False)


@contextmanager
def committing(descriptor: int) -> Iterator[None]:
    """Waits for readers to finish, and keeps new ones out."""
    _lock(descriptor, _COMMIT_BYTE, fcntl.F_WRLCK, wait=True)
    try:
        yield
    finally:
        _lock(descriptor, _COMMIT_BYTE, fcntl.F_UNLCK, wait=False)

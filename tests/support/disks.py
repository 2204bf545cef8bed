"""A disk that fills, and a count of what is written to it."""

import resource
from contextlib import contextmanager
from pathlib import Path

IO_COUNTS = Path("/proc/self/io")


@contextmanager
def full_at(size):
    """No file can grow past `size` bytes. Python ignores the signal, so a write raises OSError."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def bytes_written(action, *arguments):
    def so_far():
        return int(IO_COUNTS.read_text().split("wchar:")[1].split()[0])

    before = so_far()
    action(*arguments)
    return so_far() - before

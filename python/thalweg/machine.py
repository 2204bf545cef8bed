"""What this machine has to offer: memory and cores, within any container's limits."""

import math
import os
from contextlib import suppress
from pathlib import Path

_CGROUP = Path("/sys/fs/cgroup")
_TOO_LITTLE_TO_CHECK = 1 << 24


class TooLargeError(MemoryError, ValueError):
    """A grid that would not fit in memory."""


def _available_memory() -> int:
    limits = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    with suppress(OSError, IndexError):
        limits.append(
            1024 * int(Path("/proc/meminfo").read_text().split("MemAvailable:")[1].split()[0])
        )
    for name in ("memory.max", "memory/memory.limit_in_bytes"):
        with suppress(OSError, ValueError):
            limits.append(int((_CGROUP / name).read_text()))
    return min(limits)


def require_memory(what: str, size: float) -> None:
    """Refuses before allocating: Linux would grant the memory, then kill the process."""
    if size > _TOO_LITTLE_TO_CHECK and size > (available := _available_memory()):
        raise TooLargeError(
            f"{what} needs {size / 1e9:,.1f} GB of memory, but {available / 1e9:,.1f} GB is "
            "available; use larger cells or a smaller area"
        )


def allowed_cores() -> set[int]:
    if hasattr(os, "sched_getaffinity"):
        return os.sched_getaffinity(0)
    return set(range(os.cpu_count() or 1))


def core_quota() -> int:
    """How many cores all processes here may keep busy."""
    cores = os.cpu_count() or len(allowed_cores())
    with suppress(OSError, ValueError):
        quota, period = (_CGROUP / "cpu.max").read_text().split()
        return min(math.ceil(int(quota) / int(period)), cores)
    return cores


def default_threads() -> int:
    """The cores that this process may use, less those of the other ranks that `mpiexec` has
    started here; or fewer if OMP_NUM_THREADS says so.
    """
    limits = [len(allowed_cores()), core_quota()]
    for name in ("MPI_LOCALNRANKS", "OMPI_COMM_WORLD_LOCAL_SIZE"):
        with suppress(KeyError, ValueError, ZeroDivisionError):
            limits.append(core_quota() // int(os.environ[name]))
    with suppress(KeyError, ValueError):
        limits.append(int(os.environ["OMP_NUM_THREADS"]))
    return max(min(limits), 1)

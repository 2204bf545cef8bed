"""The processes that share a grid, each with a strip of its rows. Without `comm=`, there is one."""

from importlib import import_module
from types import ModuleType
from typing import Any

from thalweg import checks
from thalweg.ranks.base import ALONE, HALO, Ranks

__all__ = ["ALONE", "HALO", "Ranks", "as_ranks", "import_mpi"]


def import_mpi() -> ModuleType:
    checks.optional_module("mpi4py", "mpi")
    try:
        return import_module("mpi4py.MPI")
    except (ImportError, RuntimeError) as error:
        raise ImportError(
            f"mpi4py cannot load an MPI library ({error}); install MPICH or Open MPI, then build "
            "mpi4py for it: pip install --force-reinstall --no-binary mpi4py mpi4py"
        ) from error


def as_ranks(comm: Any) -> Ranks:
    """For a `comm=` argument."""
    if comm is None:
        return ALONE
    if not isinstance(comm, import_mpi().Intracomm) or not comm:
        raise TypeError(
            f"comm must be an mpi4py communicator such as MPI.COMM_WORLD, not {checks.brief(comm)}"
        )
    if comm.Get_size() == 1:
        return ALONE
    from thalweg.ranks.mpi import ranks_of

    return ranks_of(comm)

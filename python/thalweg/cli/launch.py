"""Joins the other ranks when `mpiexec` has started a command."""

import argparse
import functools
import io
import os
from collections.abc import Callable
from contextlib import ExitStack, redirect_stderr, redirect_stdout
from typing import Any

from thalweg.ranks import as_ranks, import_mpi

#: Set by the launchers of MPICH and its relatives, and of Open MPI.
_SIZES = ("PMI_SIZE", "OMPI_COMM_WORLD_SIZE")


def _world() -> Any:
    """The communicator of a launch on several ranks, or else None."""
    started = max(int(os.environ.get(name) or 1) for name in _SIZES)
    if started == 1 and "PMIX_RANK" not in os.environ:  # PMIx does not say how many
        return None
    world = import_mpi().COMM_WORLD
    if world.Get_size() < started:
        raise OSError(
            f"{started} ranks were started, but they cannot find each other; use the mpiexec of "
            "the MPI library that mpi4py loads (python -m mpi4py --mpi-lib-version)"
        )
    return world


def on_all_ranks(
    execute: Callable[[argparse.Namespace, Any], None],
) -> Callable[[argparse.Namespace], None]:
    """Gives a command its `comm`. The first rank speaks for all, of their errors too."""

    @functools.wraps(execute)
    def joined(options: argparse.Namespace) -> None:
        comm = _world()
        ranks = as_ranks(comm)
        with ExitStack() as stack:
            if not ranks.is_first:
                stack.enter_context(redirect_stdout(io.StringIO()))
                stack.enter_context(redirect_stderr(io.StringIO()))
            try:
                with ranks.together("the command"):
                    given = {key: value for key, value in vars(options).items() if key != "execute"}
                    ranks.require_same("the command line", given)
                    execute(options, comm)
            except (Exception, KeyboardInterrupt):
                if ranks.is_first:
                    raise  # mpiexec then ends with its status

    return joined

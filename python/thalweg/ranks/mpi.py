"""Several ranks, through mpi4py."""

import math
import socket
import weakref
from collections import Counter
from collections.abc import Sequence
from contextlib import AbstractContextManager
from itertools import accumulate, pairwise
from typing import Any, cast

import numpy as np
from mpi4py import MPI

from thalweg import _core
from thalweg.checks import Doubles
from thalweg.machine import allowed_cores, core_quota, default_threads, require_memory
from thalweg.ranks.base import HALO, ArrayT, Ranks, T
from thalweg.ranks.roll_call import RollCall, free_abandoned, wait

_SOUTHWARD, _NORTHWARD, _GATHERED = range(3)
_KEY = MPI.Comm.Create_keyval()


def ranks_of(comm: MPI.Intracomm) -> "MpiRanks":
    """The same for every use of `comm`, so that all its models answer one roll call."""
    if comm.Get_attr(_KEY) is None:
        free_abandoned()
        comm.Set_attr(_KEY, MpiRanks(comm))
    return cast(MpiRanks, comm.Get_attr(_KEY))


class MpiRanks(Ranks):
    """Each message follows a roll call, so none waits for a rank that has failed."""

    def __init__(self, comm: MPI.Intracomm) -> None:
        self._comm = comm.Dup()  # the caller's own messages cannot cross ours
        self.rank, self.size = comm.Get_rank(), comm.Get_size()
        self._roll = RollCall(self._comm)
        # The caller's communicator holds this object until it is freed, and so does each model.
        weakref.finalize(self, self._roll.abandon)

    @property
    def for_core(self) -> _core.Communicator:
        return _core.Communicator(self)

    def rows(self, total: int) -> range:
        if total < HALO * self.size:
            raise ValueError(
                f"{self.size} ranks cannot share {total} rows, as each needs {HALO}; start at most "
                f"{max(total // HALO, 1)}"
            )
        return range(total * self.rank // self.size, total * (self.rank + 1) // self.size)

    def own(self, values: ArrayT, shape: tuple[int, ...]) -> ArrayT:
        if values.shape[-2:] != shape:
            return values
        rows = self.rows(shape[0])
        return cast(ArrayT, values[..., rows.start : rows.stop, :])

    def together(self, call: str) -> AbstractContextManager[None]:
        return self._roll.together(call)

    def heed_interrupt(self) -> None:
        self._roll.heed_interrupt()

    def each(self, value: T) -> Sequence[T]:
        self._roll.meet("sharing a value")
        return self._comm.allgather(value)

    def max(self, value: float) -> float:
        return self._roll.meet("finding a maximum", value)

    def join_padded(self, values: Doubles) -> Doubles:
        """Every rank's values in order, each padded with zeros to the longest."""
        longest = int(self._roll.meet("adding up rows", len(values)))
        joined = np.zeros((self.size, longest))
        if longest:
            joined[self.rank, : len(values)] = values
            wait([self._comm.Iallgather(MPI.IN_PLACE, joined)])
        return joined

    def exchange(
        self, south_edge: Any, north_edge: Any, south_halo: Any, north_halo: Any, wraps: bool
    ) -> None:
        """Sends this strip's edges to its neighbours, and fills the halos with theirs."""
        south, north = (
            rank % self.size if wraps or 0 <= rank < self.size else MPI.PROC_NULL
            for rank in (self.rank - 1, self.rank + 1)
        )
        self._roll.meet("exchanging halos")
        wait(
            [
                self._comm.Irecv(south_halo, south, _NORTHWARD),
                self._comm.Irecv(north_halo, north, _SOUTHWARD),
                self._comm.Isend(south_edge, south, _SOUTHWARD),
                self._comm.Isend(north_edge, north, _NORTHWARD),
            ]
        )

    def with_halos(self, strip: ArrayT, rows: int = HALO) -> ArrayT:
        edges = strip[..., :rows, :].copy(), strip[..., -rows:, :].copy()
        south, north = map(np.empty_like, edges)
        self.exchange(*edges, south, north, wraps=True)
        return cast(ArrayT, np.concatenate([south, strip, north], axis=-2))

    def gather(self, strip: ArrayT, *, everywhere: bool = False) -> ArrayT | None:
        *lead, rows, columns = strip.shape
        ends = [0, *accumulate(self.each(rows))]
        whole = None
        if everywhere or self.is_first:
            shape = (*lead, ends[-1], columns)
            require_memory(f"gathering a map of shape {shape}", math.prod(shape) * strip.itemsize)
            whole = np.empty(shape, strip.dtype)
        sent = np.ascontiguousarray(strip)
        self._roll.meet("gathering a map")
        # Strip by strip, since MPI's counts and offsets end at 2³¹.
        for index in np.ndindex(*lead):
            requests = [
                self._comm.Isend(sent[index], rank, _GATHERED)
                for rank in range(self.size if everywhere else 1)
            ]
            if whole is not None:
                requests += [
                    self._comm.Irecv(whole[index][start:stop], rank, _GATHERED)
                    for rank, (start, stop) in enumerate(pairwise(ends))
                ]
            wait(requests)
        return cast("ArrayT | None", whole)

    def place_on_host(self) -> int:
        host = socket.gethostname()
        return self.each(host)[: self.rank].count(host)

    def default_threads(self) -> int:
        """This rank's share of the cores that it may use."""
        host, cores = socket.gethostname(), allowed_cores()
        beside = [theirs for where, theirs in self.each((host, cores)) if where == host]
        users = Counter(core for theirs in beside for core in theirs)
        share = min(math.fsum(1 / users[core] for core in cores), core_quota() / len(beside))
        return max(min(int(share + 1e-9), default_threads()), 1)

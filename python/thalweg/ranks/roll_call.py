"""Keeps ranks from waiting for one that has failed, ended or gone another way.

Every wait starts with the same small reduction, which says what each rank is doing. A rank that
has failed joins whichever one the others have reached, and so all learn of it at one point.
"""

import atexit
import os
import pickle
import signal
import sys
import threading
import time
import zlib
from array import array
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, NoReturn

from mpi4py import MPI

from thalweg._core import SimulationError

#: In seconds: how long a rank polls before it dozes, each doze, and how long one that dies of an
#: exception waits for the others before it aborts them.
_KEEN, _DOZE, _GRACE = 0.1, 0.001, 2.0
_OPEN: list["RollCall"] = []


def wait(requests: list[MPI.Request], keen: float = float("inf")) -> None:
    """Gives the core away meanwhile. MPI's own wait spins, which stalls ranks that share one."""
    began = time.monotonic()
    while not MPI.Request.Testall(requests):
        if time.monotonic() - began < keen:
            os.sched_yield()
        else:
            time.sleep(_DOZE)


class RollCall:
    def __init__(self, comm: MPI.Intracomm) -> None:
        self._comm = comm
        #: The maxima of: a value, a call's number and its negative, a failure, and 1 + a rank that
        #: has ended.
        self._answers = array("d", [0] * 5)
        #: The last error that every rank raised, until the call ends: its traceback holds models.
        self._shared: BaseException | None = None
        #: Why the ranks can never meet again.
        self._broken = ""
        self._depth = 0
        self._held_interrupt: Callable[[], Any] | None = None
        self._farewell: list[MPI.Request] = []
        self._is_abandoned = False
        _OPEN.append(self)

    def _answer(self, *answers: float) -> MPI.Request:
        self._answers[:] = array("d", answers)
        return self._comm.Iallreduce(MPI.IN_PLACE, self._answers, MPI.MAX)

    def meet(self, call: str, value: float = 0, failure: BaseException | None = None) -> float:
        """The highest `value`, if every rank is at this `call` and none has a `failure`."""
        if self._broken:
            raise RuntimeError(self._broken)
        number = zlib.crc32(call.encode())
        self._broken = "a wait for the other ranks was interrupted"
        wait([self._answer(value, number, -number, failure is not None, 0)], _KEEN)
        self._broken = ""
        highest, most, least, failed, ended = self._answers
        if ended:
            self._give_up(f"rank {int(ended) - 1} has ended, while this one is at {call}")
        if failed:
            error = _choose(self._comm, failure)
            self._shared = error if self._depth else None
            raise error
        if most != -least:
            calls = self._comm.allgather(call)
            other = next(rank for rank, theirs in enumerate(calls) if theirs != calls[0])
            self._give_up(f"rank 0 is at {calls[0]}, while rank {other} is at {calls[other]}")
        return highest

    def _give_up(self, why: str) -> NoReturn:
        self._broken = f"{why}; every rank must make the same calls on a model, in the same order"
        raise RuntimeError(self._broken)

    @contextmanager
    def together(self, call: str) -> Iterator[None]:
        with self._holding_interrupts():
            self.meet(call)
            error = None
            try:
                yield
                if self._depth == 1:
                    self.heed_interrupt()
            except BaseException as raised:
                error = raised
            if error := self._leave(call, error):
                raise error

    def _leave(self, call: str, error: BaseException | None) -> BaseException | None:
        """Meets until no rank has a new error, and returns the last one."""
        while not (self._broken and error):
            try:
                self.meet(f"the end of {call}", failure=None if error is self._shared else error)
                break
            except BaseException as shared:
                error = shared
        return error

    @contextmanager
    def _holding_interrupts(self) -> Iterator[None]:
        """The core calls Python in the middle of a step, where Ctrl-C would spoil the state."""
        is_outermost = not self._depth and threading.current_thread() is threading.main_thread()
        handler = signal.getsignal(signal.SIGINT) if is_outermost else None
        if callable(handler):
            signal.signal(signal.SIGINT, partial(self._hold, handler))
        self._depth += 1
        try:
            yield
        except KeyboardInterrupt:
            self._held_interrupt = None  # it was the same one
            raise
        finally:
            self._depth -= 1
            if not self._depth:
                self._shared = None
            if callable(handler):
                signal.signal(signal.SIGINT, handler)

    def _hold(self, handler: Callable[..., Any], number: int, _: object) -> None:
        self._held_interrupt = partial(handler, number, None)

    def heed_interrupt(self) -> None:
        deliver, self._held_interrupt = self._held_interrupt, None
        if deliver:
            deliver()

    def say_farewell(self) -> list[MPI.Request]:
        if not (self._broken or self._farewell):
            self._farewell = [self._answer(0, 0, 0, 0, self._comm.Get_rank() + 1)]
        return self._farewell

    def abandon(self) -> None:
        """Only takes note, since the garbage collector may call it in the middle of anything."""
        self._is_abandoned = True

    def free_if_abandoned(self) -> None:
        """Frees the communicator once every rank has let go of it. It never waits for them."""
        if self._is_abandoned and MPI.Request.Testall(self.say_farewell()) and self.all_have_ended:
            _OPEN.remove(self)
            self._comm.Free()

    @property
    def all_have_ended(self) -> bool:
        return not self._broken and self._answers[1] == 0


def free_abandoned() -> None:
    """MPI has few communicators to give: in MPICH, 2,048."""
    for roll in _OPEN.copy():
        roll.free_if_abandoned()


def _choose(comm: MPI.Intracomm, failure: BaseException | None) -> BaseException:
    """The first rank's error that says what went wrong, marked if it is not every rank's."""
    errors = comm.allgather(failure and _portable(failure))
    failed = [rank for rank, error in enumerate(errors) if error]
    rank = min(failed, key=lambda rank: "in another strip" in str(errors[rank]))
    is_general = all(repr(error) == repr(errors[rank]) for error in errors)
    error: BaseException = failure if failure and rank == comm.Get_rank() else errors[rank]
    if not is_general and not isinstance(error, SimulationError | KeyboardInterrupt):
        place = f"on rank {rank} of {len(errors)}"
        if error.args == (str(error),):
            error.args = (f"{error} ({place})",)
        else:
            error.add_note(f"It was raised {place}.")
    return error


def _portable(error: BaseException) -> BaseException:
    with suppress(Exception):
        pickle.loads(pickle.dumps(error))
        return error
    return RuntimeError(f"{type(error).__name__}: {error}")


@atexit.register
def _end() -> None:
    """Tells any rank that waits for this one. After a traceback, stops those that go on."""
    if MPI.Is_finalized():
        return
    farewells = [request for roll in _OPEN for request in roll.say_farewell()]
    if getattr(sys, "last_value", None) is None:
        wait(farewells, _KEEN)
        return
    deadline = time.monotonic() + _GRACE
    while not (MPI.Request.Testall(farewells) and all(roll.all_have_ended for roll in _OPEN)):
        if time.monotonic() > deadline:
            sys.stdout.flush()
            MPI.COMM_WORLD.Abort(1)
        time.sleep(_DOZE)

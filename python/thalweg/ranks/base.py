"""What ranks do together, as one process alone does it."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any, TypeVar

from numpy.typing import NDArray

from thalweg import _core
from thalweg.machine import default_threads

T = TypeVar("T")
ArrayT = TypeVar("ArrayT", bound=NDArray[Any])

#: The rows beyond each end of its strip that the core reads, and so the fewest in a strip.
HALO = 3


class Ranks:
    """The single rank that has every row; `MpiRanks` overrides what joins several.

    Except for `rows`, `own` and `heed_interrupt`, all ranks make the same calls in the same order.
    """

    rank = 0
    size = 1

    @property
    def is_first(self) -> bool:
        """Whether this rank is the one that writes and reports."""
        return self.rank == 0

    @property
    def for_core(self) -> _core.Communicator:
        return _core.Communicator()

    def rows(self, total: int) -> range:
        """Those of a grid's rows that this rank owns."""
        return range(total)

    def own(self, values: ArrayT, shape: tuple[int, ...]) -> ArrayT:
        """This rank's rows of maps of a whole grid of this shape; anything else as it is."""
        return values

    def together(self, call: str) -> AbstractContextManager[None]:
        """A block that all ranks enter and leave at once. What one raises in it, all raise."""
        return nullcontext()

    def heed_interrupt(self) -> None:
        """Delivers any Ctrl-C that `together` has held back."""

    def each(self, value: T) -> Sequence[T]:
        """Every rank's value, from south to north."""
        return [value]

    def max(self, value: float) -> float:
        return value

    def any(self, flag: object) -> bool:
        return self.max(float(bool(flag))) > 0

    def require_same(self, name: str, value: object) -> None:
        first, *others = self.each(value)
        for rank, other in enumerate(others, 1):
            if other != first:
                raise ValueError(
                    f"{name} must be the same on every rank, but it is {first} on rank 0 and "
                    f"{other} on rank {rank}"
                )

    def require_one(self, things: str) -> None:
        if self.size > 1:
            raise ValueError(
                f"{things} cannot be split across MPI ranks; use one process, which runs on all "
                "the cores of its machine"
            )

    def gather(self, strip: ArrayT, *, everywhere: bool = False) -> ArrayT | None:
        """Joins strips of maps, `[..., y, x]`, on the first rank. The others get None."""
        return strip

    def with_halos(self, strip: ArrayT, rows: int = HALO) -> ArrayT:
        """Maps with `rows` more rows from each neighbour, the first and last ranks being such."""
        return strip

    def place_on_host(self) -> int:
        """How many of the ranks before this one are on its machine."""
        return 0

    def default_threads(self) -> int:
        return default_threads()


ALONE = Ranks()

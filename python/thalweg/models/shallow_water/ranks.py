"""What the shallow-water model does differently when MPI ranks share it."""

from typing import Any, Self

from thalweg import checks
from thalweg.checks import Doubles, read_only
from thalweg.io.checkpoint import Checkpoint
from thalweg.models.recording.strip_checkpoints import fingerprint, whole_checkpoint, with_whole_sea
from thalweg.models.shallow_water.fields import ShallowWaterFields
from thalweg.models.shallow_water.maxima import MAXIMA

_FIELDS = ("depth", "level", "velocity", "speed", "bed", *MAXIMA)


class ShallowWaterRanks(ShallowWaterFields):
    _spans_ranks = True

    @property
    def rows(self) -> slice:
        """The rows of the whole grid that this rank's fields cover: all of them, without `comm`."""
        rows = self._terrain._whole.own_rows
        return slice(rows.start, rows.stop)

    def gather(self, name: str | None = None, *, everywhere: bool = False) -> Any:
        """The whole of a field, such as "depth", or a tracer; with no name, a copy of the model.

        Every rank must call it. Rank 0 gets the result and the others None, unless `everywhere`.
        """
        with self._collective(f"sim.gather({name!r})"):
            checks.flag("everywhere", everywhere)
            if name is None:
                return self._whole_copy(everywhere)
            checks.choice("field", name, [*_FIELDS, *self._tracers])
            strip = self.tracers[name] if name in self._tracers else getattr(self, name)
            whole = self._ranks.gather(strip, everywhere=everywhere)
        return None if whole is None else read_only(whole)

    def _whole_copy(self, everywhere: bool) -> Self | None:
        if self._ranks.size == 1:
            return self.copy()
        document, gathered = whole_checkpoint(
            self._checkpoint(), self._terrain._whole, everywhere=everywhere
        )
        arrays = dict(gathered)
        if not (everywhere or self._ranks.is_first):
            return None
        twin = object.__new__(type(self))
        twin._resume(Checkpoint(document, arrays), self._asked_threads)
        return twin

    def copy(self) -> Self:
        """An independent model in the same state, on the same ranks."""
        if self._ranks.size == 1:
            return super().copy()
        twin = object.__new__(type(self))
        with self._collective("sim.copy"), self._locked():
            twin._restore(self._arguments() | {"threads": self._asked_threads}, self._state())
        return twin

    def _state(self) -> dict[str, Doubles]:
        return with_whole_sea(self._core.checkpoint(), self._ranks)

    def _require_same(self, name: str, scene: Any) -> None:
        """Ranks that were given different scenes would run on, to a wrong answer."""
        if self._ranks.size > 1 and len(set(self._ranks.each(fingerprint(scene)))) > 1:
            raise ValueError(f"{name} must be the same on every rank, but for the strips of maps")

    def _split(self) -> str:
        return f" on {self._ranks.size} ranks" if self._ranks.size > 1 else ""

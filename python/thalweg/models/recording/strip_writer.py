"""One run file for all ranks: the first writes it, and the others send it their strips."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from thalweg.checks import Doubles, Floats
from thalweg.io.checkpoint import Checkpoint
from thalweg.io.run_file import RunWriter
from thalweg.models.recording.strip_checkpoints import whole_checkpoint
from thalweg.ranks.gathered import Gathered
from thalweg.scene.lattice import Lattice


class StripWriter:
    """Stands in for a `RunWriter`, which only the first rank has."""

    def __init__(self, writer: RunWriter | None, whole: Lattice) -> None:
        self._writer = writer
        self._whole = whole
        self._ranks = whole.ranks
        self.is_new = bool(self._ranks.each(writer and writer.is_new)[0])
        #: For each steady field, the strip last seen and the map that it went into.
        self._steady: dict[str, tuple[Floats, Any]] = {}

    @property
    def identity(self) -> str:
        """Only the first rank knows it."""
        return self._writer.identity if self._writer else ""

    @property
    def last_frame_time(self) -> float:
        return self._ranks.each(self._writer.last_frame_time if self._writer else 0.0)[0]

    def _as_stored(self, strips: Mapping[str, Floats]) -> Gathered:
        return Gathered(strips, lambda name: self._ranks.gather(strips[name].astype(np.float32)))

    def add_frame(
        self, time: float, fields: Mapping[str, Floats], steady: Mapping[str, Floats]
    ) -> None:
        for name, strip in steady.items():
            if self._steady.get(name, [None])[0] is not strip:
                self._steady[name] = strip, self._as_stored(steady)[name]
        joined = self._as_stored(fields)
        if self._writer:
            self._writer.add_frame(time, joined, {name: self._steady[name][1] for name in steady})
        else:
            joined.send_all()

    def add_bodies(self, table: Doubles) -> None:
        self._ranks.require_one("bodies")

    def drop_frames_after(self, time: float) -> None:
        if self._writer:
            self._writer.drop_frames_after(time)

    def commit(
        self, checkpoint: Checkpoint | None = None, maps: Mapping[str, Floats] | None = None
    ) -> None:
        arrays, joined = Gathered((), str), self._as_stored(maps or {})
        if checkpoint:
            document, arrays = whole_checkpoint(checkpoint, self._whole)
            checkpoint = Checkpoint(document, arrays, checkpoint.tails)
        if self._writer:
            self._writer.commit(checkpoint, joined)
        else:
            arrays.send_all()
            joined.send_all()

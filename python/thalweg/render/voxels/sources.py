"""What a view of voxels draws: a running model or a run file."""

import math
from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from thalweg import checks
from thalweg.checks import Floats, Mask
from thalweg.io.run_frames import RunFrames
from thalweg.models.fields import VOXELS
from thalweg.models.frame_times import frame_times
from thalweg.models.voxels.frame import (
    FULL,
    HIDDEN_BIT,
    LAVA_BIT,
    SOLID_BIT,
    Bytes,
    Splashes,
    VoxelFrame,
    rock_tops,
)
from thalweg.models.voxels.inputs import as_ticks
from thalweg.models.voxels.model import VoxelWater
from thalweg.models.voxels.space import VoxelSpace
from thalweg.render.sources.base import Snapshot, Source
from thalweg.scene.dates import Duration, Moment, as_duration
from thalweg.scene.lattice import Lattice

_FIELDS = ("depth", "level", "bed")


@dataclass(frozen=True, eq=False, kw_only=True)
class VoxelSnapshot(Snapshot):
    """The voxels, with those that are cut away tagged. Its maps show what is seen from above."""

    fill: Bytes
    tags: Bytes
    splashes: Splashes


class VoxelSource(Source):
    time_unit = "ticks"

    def __init__(self, space: VoxelSpace) -> None:
        super().__init__(Lattice(space.shape[1:], space.corner[:2], space.spacing[:2], None), 9.81)
        self.space = space
        #: True in the voxels that are not drawn.
        self.hidden: Mask | None = None
        #: The splashes that `frames` has passed since its last snapshot, tick by tick.
        self.heard: list[Splashes] = []
        self._bed: Floats = np.zeros(0)

    @abstractmethod
    def _frame(self) -> VoxelFrame: ...

    def snapshot(self) -> VoxelSnapshot:
        frame, floor, height = self._frame(), self.space.corner[2], self.space.spacing[2]
        tags = frame._tags if self.hidden is None else frame._tags | self.hidden * HIDDEN_BIT
        tops = rock_tops(tags & (SOLID_BIT | HIDDEN_BIT) == SOLID_BIT)
        if not np.array_equal(bed := self.thinned(floor + height * tops), self._bed):
            self._bed = bed
        is_open_water = tags & (LAVA_BIT | HIDDEN_BIT) == 0
        is_open_water &= np.arange(len(tags))[:, None, None] >= tops
        depth = self._height_of(frame.fill * is_open_water).astype(np.float32)
        still = np.zeros_like(depth)
        maps = self._bed, depth, still, still
        return VoxelSnapshot(frame.time, *maps, fill=frame.fill, tags=tags, splashes=frame.splashes)

    def _height_of(self, fill: Bytes) -> Floats:
        return self.thinned(fill.sum(axis=0, dtype=np.int32) * (self.space.spacing[2] / FULL))

    def field(self, name: str, snapshot: Snapshot) -> Floats:
        if checks.choice("field of voxels", name, _FIELDS) != "depth":
            return super().field(name, snapshot)
        assert isinstance(snapshot, VoxelSnapshot)
        return self._height_of(snapshot.fill * (snapshot.tags & (LAVA_BIT | HIDDEN_BIT) == 0))


class VoxelModelSource(VoxelSource):
    def __init__(self, model: VoxelWater) -> None:
        super().__init__(model._space)
        self._model = model
        #: The part of a tick that `play` has yet to take.
        self._owed = 0.0

    def _frame(self) -> VoxelFrame:
        return self._model._frame()

    def play(self, seconds: float, wall_seconds: float) -> VoxelSnapshot:
        self._owed, ticks = math.modf(self._owed + seconds)
        with self._model._locked() as core:
            core.advance(self._model.threads, steps=int(ticks), wall_seconds=wall_seconds)
            self._model._warn_about_running_to(core.time)
        return self.snapshot()

    def frames(self, until: Moment, every: Duration) -> Iterator[VoxelSnapshot]:
        times = frame_times(
            self._model.time, self.on_clock(until), as_ticks("every", every, least=1)
        )
        return map(self._run_to, times)

    def _run_to(self, time: float) -> VoxelSnapshot:
        self.heard = []
        while self._model.time < time:
            self._model.step()
            self.heard.append(self._model.splashes)
        return self.snapshot()

    def on_clock(self, until: Moment) -> float:
        return self._model._check_until(until)


class VoxelFileSource(VoxelSource):
    """A run file. Each frame holds until the next."""

    span: tuple[float, float]

    def __init__(self, file: RunFrames) -> None:
        super().__init__(VoxelSpace(file.shape, file.corner, file.spacing, None))
        self.file, self.span = file, (float(file.times[0]), float(file.times[-1]))
        self._time = self.span[0]
        self._held: VoxelFrame | None = None

    def _frame(self) -> VoxelFrame:
        index = self.file.index_at(self._time)
        if self._held is None or self._held.time != self.file.times[index]:
            fields = dict(zip(VOXELS, self.file.read(index, *VOXELS), strict=True))
            self._held = VoxelFrame._from_stored(self.file.times[index], self.space, fields)
        return replace(self._held, time=self._time)

    def seek(self, time: float) -> None:
        self._time = float(np.clip(time, *self.span))

    def play(self, seconds: float, wall_seconds: float) -> VoxelSnapshot:
        self.seek(self._time + seconds)
        return self.snapshot()

    def frames(self, until: Moment, every: Duration) -> Iterator[VoxelSnapshot]:
        end = min(checks.number("until", until, least=self._time), self.span[1])
        for time in frame_times(self._time, end, as_duration("every", every)):
            is_new = self.file.index_at(time) != self.file.index_at(self._time)
            self.seek(time)
            snapshot = self.snapshot()
            self.heard = [snapshot.splashes] * is_new
            yield snapshot

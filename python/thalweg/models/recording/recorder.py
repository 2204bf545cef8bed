"""A run on its way into a file: which frames go in, and when to checkpoint."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from itertools import takewhile
from time import monotonic
from typing import TYPE_CHECKING, Any

from thalweg._core import SimulationError
from thalweg.io import body_meshes
from thalweg.io.interrupts import uninterrupted
from thalweg.io.paths import PathLike, as_path
from thalweg.io.run_file import RunWriter
from thalweg.models.frame import Frame
from thalweg.models.frame_times import CutShort, frame_times
from thalweg.models.recording.loader import load_onto
from thalweg.models.recording.strip_writer import StripWriter
from thalweg.scene.body_surfaces import surface_of

if TYPE_CHECKING:
    from thalweg.models.model import Model

#: Checkpoints come as often as they can while taking this share of the wall time, within limits.
_CHECKPOINT_SHARE = 0.02
_SHORTEST_INTERVAL = 1.0
_LONGEST_INTERVAL = 50.0
_SPHERE_PARTS = 5


class Recording:
    def __init__(
        self,
        model: "Model[Any, Any]",
        writer: RunWriter | StripWriter,
        every: float | None = None,
        missing: Iterable[Frame] = (),
    ) -> None:
        """`missing` are frames from before the model's time that a continued file lacks."""
        self._every = every
        self._model = model
        self._writer = writer
        self._due = 0.0
        self.failed = False
        if writer.is_new:
            self._last_frame = -float("inf")
            self.add(model._frame())
        else:
            writer.drop_frames_after(model.time)
            self._last_frame = writer.last_frame_time
            for frame in missing:
                self.add(frame)
        self.checkpoint()

    @contextmanager
    def _writing(self) -> Iterator[None]:
        with uninterrupted():
            self.failed = True
            with self._model._collective("writing the run file"):
                yield
            self.failed = False

    def add(self, frame: Frame) -> None:
        if frame.time > self._last_frame:
            with self._writing():
                self._writer.add_frame(frame.time, frame._stored_fields(), frame._steady_fields())
                if (bodies := frame._stored_bodies()) is not None:
                    self._writer.add_bodies(bodies)
                self._last_frame = frame.time

    def checkpoint(self) -> None:
        began = monotonic()
        with self._writing():
            checkpoint = self._model._checkpoint(for_file=True)
            checkpoint.document["every"] = self._every
            self._writer.commit(checkpoint, self._model._stored_maps())
        interval = (monotonic() - began) / _CHECKPOINT_SHARE
        self._due = monotonic() + min(max(interval, _SHORTEST_INTERVAL), _LONGEST_INTERVAL)

    def checkpoint_if_due(self) -> None:
        if self._model._ranks.any(monotonic() >= self._due):
            self.checkpoint()


@contextmanager
def open_writer(
    model: "Model[Any, Any]", path: PathLike, *, overwrite: bool, may_continue: bool
) -> Iterator[RunWriter | StripWriter]:
    ranks, opening = (
        model._ranks,
        _open_file(model, path, overwrite=overwrite, may_continue=may_continue),
    )
    with opening if ranks.is_first else nullcontext() as writer:
        yield writer if writer and ranks.size == 1 else StripWriter(writer, model._terrain._whole)


@contextmanager
def _open_file(
    model: "Model[Any, Any]", path: PathLike, *, overwrite: bool, may_continue: bool
) -> Iterator[RunWriter]:
    """As it closes, the file of the bodies' meshes is brought up to date."""
    run, known = as_path(path).resolve(), set(model._identities)
    surfaces = [surface_of(body, _SPHERE_PARTS) for body in model._bodies]
    if surfaces:
        body_meshes.require_free_name(run)

    def follow_with_meshes() -> None:
        if surfaces:
            body_meshes.write_meshes(run, surfaces, *writer.inherited)
        else:
            body_meshes.remove_meshes(run)

    try:
        with RunWriter(
            path,
            model._coordinates(),
            model._identities,
            overwrite=overwrite,
            may_continue=may_continue,
        ) as writer:
            yield writer
    except (KeyboardInterrupt, SimulationError):
        if model._identities != known:
            with suppress(OSError):
                follow_with_meshes()
        raise
    follow_with_meshes()


def _unwritten_frames(model: "Model[Any, Any]", path: PathLike, identity: str) -> Iterator[Frame]:
    """Those that a failed write lost. The file's checkpoint steps to the same bits again."""
    run = model._ranks.each(model._cut_short.get(identity))[0]
    if run is None:
        return
    twin = load_onto(path, model._asked_threads, model._ranks, model._kinds, **model._where)
    for time in takewhile(lambda t: t <= run.reached, frame_times(twin.time, run.until, run.every)):
        for _ in twin._approach(time, run.until):
            pass
        yield twin._frame(time)


@contextmanager
def recording(
    model: "Model[Any, Any]", path: PathLike, until: float, every: float | None, *, overwrite: bool
) -> Iterator[Recording]:
    """Checkpoints at the start, and at the end however the run ends."""
    with open_writer(model, path, overwrite=overwrite, may_continue=True) as writer:
        record = Recording(model, writer, every, _unwritten_frames(model, path, writer.identity))
        try:
            yield record
        except SimulationError:
            # Keep the frames that led to the failure, but not its state. A device may have been
            # lost with a checkpoint half written, and then nothing since the last one is kept.
            if not record.failed:
                writer.commit()
            raise
        except BaseException:
            if not record.failed:
                record.checkpoint()
            raise
        else:
            record.checkpoint()
        finally:
            if record.failed and writer.identity:
                model._cut_short[writer.identity] = CutShort(until, every, model.time)

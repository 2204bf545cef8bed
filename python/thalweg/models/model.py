"""What every model can do: step, run, save, copy and plot."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import replace
from datetime import datetime
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Self, TypeVar, cast

import numpy as np

from thalweg import _core, checks
from thalweg._core import Stop
from thalweg.checks import Doubles, Floats, read_only
from thalweg.drivers import Device, Driver
from thalweg.io.checkpoint import Checkpoint, Tail
from thalweg.io.interrupts import uninterrupted
from thalweg.io.paths import PathLike
from thalweg.io.variables import Coordinates, as_dataset
from thalweg.models.exclusive import exclusive
from thalweg.models.fields import STORED, Fields, derived, results
from thalweg.models.frame import Frame
from thalweg.models.frame_times import CutShort, frame_times, is_multiple
from thalweg.models.progress import progress_bar
from thalweg.models.summary import model_html
from thalweg.ranks import ALONE, Ranks
from thalweg.scene.bodies import Body
from thalweg.scene.data import decode, encode
from thalweg.scene.dates import Date, Duration, Moment, as_date, as_duration, in_utc, on_clock
from thalweg.scene.forcing import Forcing
from thalweg.scene.lattice import Lattice
from thalweg.scene.terrain import Terrain
from thalweg.scene.tracers import Tracer

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from thalweg.plot.animation import Animation
    from thalweg.render.style import WaterStyle
    from thalweg.render.water_view import WaterView

CoreT = TypeVar("CoreT", bound=_core.Model)
FrameT = TypeVar("FrameT", bound=Frame)
SnapshotT = TypeVar("SnapshotT")

#: The core comes back to Python this often, in seconds, for Ctrl-C and the progress bar.
_WALL_SLICE = 0.05


def as_terrain(terrain: Any, *, may_be_strip: bool = False) -> Terrain:
    if not isinstance(terrain, Terrain):
        raise TypeError(
            f"terrain must be a Terrain, not {checks.brief(terrain)}; wrap an array as "
            "tw.Terrain(elevation, cell_size), or open a file with tw.Terrain.read"
        )
    if not may_be_strip:
        terrain._whole.ranks.require_one("erosion")
    return terrain


class Model(ABC, Generic[CoreT, FrameT]):
    """The run loop and the run file, for any core that steps."""

    _kinds: ClassVar[dict[str, type["Model[Any, Any]"]]] = {}
    _assignable: ClassVar[tuple[str, ...]] = ()
    _time_unit: ClassVar[str] = "s"
    _spans_ranks: ClassVar[bool] = False
    _core: CoreT
    _ranks: Ranks = ALONE
    #: None on the processor.
    _driver: Driver | None = None
    _derived: ClassVar[Fields] = {}
    _forcing: Sequence[Forcing] = ()
    _tracers: Mapping[str, Tracer] = {}
    _bodies: tuple[Body, ...] = ()

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if cls.__module__.startswith("thalweg."):
            cls._kinds[cls.__name__] = cls

    def __init__(self, terrain: Terrain, threads: int | None, start_date: Date | None) -> None:
        self._terrain = as_terrain(terrain, may_be_strip=self._spans_ranks)
        self._ranks = terrain._whole.ranks
        self._asked_threads = None if threads is None else checks.count("threads", threads, least=1)
        share = self._ranks.default_threads()
        self._threads = min(self._asked_threads or share, 1024)
        self._start_date = None if start_date is None else as_date("start_date", start_date)
        self._lock = threading.RLock()
        #: The time of the last frame that `frames` gave out, which the core may not have reached.
        self._shown_time = 0.0
        #: Of the checkpoints that this model wrote or loaded, whose files it may continue.
        self._identities: set[str] = set()
        #: By the last checkpoint of its file, each run that failed to write its latest frames.
        self._cut_short: dict[str, CutShort] = {}
        #: What has been read from the core since the last edit, each with its count of steps.
        self._snapshots: dict[str, tuple[int, Any]] = {}

    @property
    def _where(self) -> dict[str, Device]:
        """What `_restore` takes besides the state, for a twin on the same device."""
        return {"device": self._driver.device} if self._driver else {}

    def _uninterrupted(self) -> AbstractContextManager[None]:
        """The core calls a driver in the middle of its work, where Ctrl-C would spoil the state."""
        return uninterrupted() if self._driver else nullcontext()

    def _side_copy(self) -> CoreT:
        """A core that would step to the same bits."""
        return self._core.side_copy()

    @abstractmethod
    def _frame_of(self, core: CoreT) -> FrameT: ...

    @abstractmethod
    def _arguments(self) -> dict[str, Any]:
        """The scene and the settings, as `_restore` takes them."""

    @abstractmethod
    def _state(self) -> dict[str, Doubles]: ...

    def _state_for_file(self) -> tuple[dict[str, Doubles], dict[str, Tail]]:
        """The state, with its long records apart."""
        return self._state(), {}

    def _record_editions(self, state: dict[str, Doubles]) -> dict[str, float]:
        """The state's arrays that only grow while their edition stays the same, and is not 0."""
        return {}

    @abstractmethod
    def _restore(self, arguments: dict[str, Any], state: dict[str, Doubles]) -> None:
        """Does the work of `__init__` from a checkpoint."""

    def _read(self, field: str, core: CoreT | None = None) -> Doubles:
        with self._locked() as own:
            return read_only((core or own).read_field(field, self._terrain.shape))

    def _named_fields(self) -> Fields:
        with self._locked() as core:
            return derived(self, self._derived) | results(core, self._read)

    def _stored_maps(self) -> dict[str, Floats]:
        return {
            name: field.read() for name, field in self._named_fields().items() if field.is_result
        }

    @abstractmethod
    def _warn_about_running_to(self, until: float) -> None: ...

    @property
    def time(self) -> float:
        """The model's clock, in seconds."""
        return self._core.time

    @property
    def steps(self) -> int:
        """The number of steps taken so far."""
        return self._core.steps

    @property
    def terrain(self) -> Terrain:
        """The terrain, with the bed as it is now."""
        return self._terrain

    @property
    def threads(self) -> int:
        """The most threads that a step uses. The results do not depend on it."""
        return self._threads

    @property
    def start_date(self) -> datetime | None:
        """The date at time 0, if there is one."""
        return self._start_date

    def step(self, n: int = 1) -> None:
        """Takes `n` steps, each as long as is stable."""
        with self._collective("sim.step"), self._locked() as core:
            last = core.steps + min(checks.count("n", n, least=0), 2**62)
            while core.steps < last:
                self._take_steps(core, steps=last - core.steps, wall_seconds=_WALL_SLICE)
            self._warn_about_running_to(core.time)

    def run(
        self,
        until: Moment,
        output: PathLike | None = None,
        every: Duration | None = None,
        overwrite: bool = False,
        progress: bool | None = None,
        callback: Callable[[FrameT], object] | None = None,
    ) -> None:
        """Runs to the time `until`, in seconds or as a date.

        `output` names a run file, such as "storm.vtkhdf", which gets a frame at each multiple of
        `every` seconds and at the end. It is continued if this model wrote or loaded its last
        checkpoint; any other file is replaced only with `overwrite`. `progress` shows a bar; by
        default, if someone is watching a long run. Ctrl-C stops between steps and checkpoints.

        `callback(frame)` is called at each multiple of `every`, and may edit the model. If it
        returns False, the run ends at that frame's time.
        """
        with self._collective("sim.run"), self._locked(), ExitStack() as stack:
            end = self._check_until(until)
            self._shown_time = 0.0
            interval = None if every is None else as_duration("every", every)
            checks.flag("overwrite", overwrite)
            wanted = None if progress is None else checks.flag("progress", progress)
            wanted = wanted if self._ranks.is_first else False
            self._ranks.require_same("the end and the interval of a run", (end, interval))
            self._check_callback(callback, interval)
            with self._uninterrupted():
                self._core.advance(1, steps=0)  # raises if the state has failed
            self._warn_about_running_to(end)
            record = None
            if output is not None:
                from thalweg.models.recording.recorder import recording

                opening = recording(self, output, end, interval, overwrite=overwrite)
                record = stack.enter_context(opening)
            # Every rank must know of an error before the recording closes, which takes them all.
            stack.enter_context(self._collective("the run's steps"))
            show = stack.enter_context(progress_bar(self.time, end, self._time_unit, wanted))
            wants_frames = record or callback is not None
            times = frame_times(self.time, end, interval) if wants_frames else iter(())
            for frame in self._advance(end, times):
                if record:
                    if frame:
                        record.add(frame)
                    record.checkpoint_if_due()
                if frame and self._is_stopped_by(callback, frame, interval):
                    self._catch_up()
                    break
                show(self.time)
            show(self.time)

    def _check_callback(self, callback: object, interval: float | None) -> None:
        if callback is not None and not callable(callback):
            raise TypeError(f"callback must be a function of a frame, not {checks.brief(callback)}")
        if callback is not None and interval is None:
            raise ValueError("a callback is called at each multiple of every; pass every= too")
        self._ranks.require_same("whether a run has a callback", callback is not None)

    def _is_stopped_by(
        self, callback: Callable[[FrameT], object] | None, frame: FrameT, every: float | None
    ) -> bool:
        """Calls it if it is due. Any rank's False stops them all."""
        if callback is None or every is None or not is_multiple(frame.time, every):
            return False
        self._shown_time = frame.time
        answer = callback(frame)
        return self._ranks.any(answer is False or answer is np.False_)

    @exclusive
    def frames(self, until: Moment, every: Duration) -> Iterator[FrameT]:
        """Runs to `until`, yielding a snapshot at each multiple of `every` and at the end.

        Steps are not shortened to meet a frame, so the model may be up to a step behind it. An
        edit inside the loop first brings the model to the frame's time.
        """
        end = self._check_until(until)
        times = frame_times(self.time, end, as_duration("every", every))
        self._warn_about_running_to(end)
        return self._shown(filter(None, self._advance(end, times)))

    def _shown(self, frames: Iterator[FrameT]) -> Iterator[FrameT]:
        while True:
            with self._locked():
                if (frame := next(frames, None)) is None:
                    return
                self._shown_time = frame.time
            yield frame

    def _catch_up(self) -> None:
        """Before an edit, so that it does not land before a frame that the user has seen."""
        if self._shown_time > self.time:
            with self._locked() as core:
                self._take_steps(core, until=self._shown_time)

    @property
    def _edit_time(self) -> float:
        return max(self.time, self._shown_time)

    @contextmanager
    def _editing(self) -> Iterator[CoreT]:
        """The core, once an edit has been checked."""
        with self._locked() as core:
            self._catch_up()
            try:
                with self._uninterrupted():
                    yield core
            finally:
                self._snapshots.clear()

    def _snapshot(self, name: str, read: Callable[[CoreT], SnapshotT]) -> SnapshotT:
        """Reads something immutable once for each state, however often its parts are asked for."""
        with self._locked() as core:
            # The live view steps the core itself.
            if name not in self._snapshots or self._snapshots[name][0] != core.steps:
                self._snapshots[name] = core.steps, read(core)
            return cast(SnapshotT, self._snapshots[name][1])

    @property
    def _lattice(self) -> Lattice:
        """The whole grid, however ranks share it."""
        return self._terrain._whole

    def _cells(self) -> str:
        return " × ".join(map(str, self._lattice.counts))

    def _collective(self, call: str) -> AbstractContextManager[None]:
        """What every rank must do at once."""
        return self._ranks.together(call)

    def _take_steps(self, core: CoreT, **goal: Any) -> Stop:
        self._ranks.heed_interrupt()
        self._snapshots.clear()
        with self._collective("a step"), self._uninterrupted():
            return core.advance(self._threads, **goal)

    def _advance(self, until: float, times: Iterator[float]) -> Iterator[FrameT | None]:
        """Yields the frames at `times`, and None whenever the core comes back between steps."""
        for time in times:
            yield from self._approach(time, until)
            if self.time <= time:
                yield self._frame(time)
        yield from self._approach(until, until)

    def _approach(self, time: float, until: float) -> Iterator[None]:
        """Takes every step of a run to `until` that ends by `time`."""
        stop = None
        while self.time < time and stop != Stop.paused:
            with self._locked() as core:
                stop = self._take_steps(core, until=until, pause_at=time, wall_seconds=_WALL_SLICE)
            # A frame that is due comes first, so that no checkpoint is ahead of its frames.
            if self.time < time:
                yield None

    def _frame(self, time: float | None = None) -> FrameT:
        """The present state, or that at a `time` within the next step."""
        # The copy is freed within the block too, since Python drops a Ctrl-C in a finaliser.
        with self._locked() as core, self._uninterrupted():
            if time is not None and time > core.time:
                return self._frame_of(self._side_step(time))
            return self._frame_of(core)

    def _side_step(self, until: float) -> CoreT:
        core = self._side_copy()
        self._take_steps(core, until=until)
        return core

    def _check_until(self, until: Moment) -> float:
        end = on_clock("until", until, self._start_date)
        if end < self.time:
            raise ValueError(
                f"until={until} is in the past: the model is at t = {self.time} {self._time_unit}, "
                "and until is a time on its clock, not a duration"
            )
        return end

    def save(self, path: PathLike, overwrite: bool = False) -> None:
        """Writes a run file with one frame, which `tw.load` brings back."""
        from thalweg.models.recording.recorder import Recording, open_writer

        checks.flag("overwrite", overwrite)
        with (
            self._collective("sim.save"),
            self._locked(),
            open_writer(self, path, overwrite=overwrite, may_continue=False) as file,
        ):
            Recording(self, file)

    def copy(self) -> Self:
        """An independent model in the same state, on the same ranks and device."""
        if self._ranks.size == 1:
            return self.__copy__()
        twin = object.__new__(type(self))
        with self._collective("sim.copy"), self._locked():
            arguments = self._arguments() | {"threads": self._asked_threads} | self._where
            twin._restore(arguments, self._state())
        return twin

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        twin.__setstate__(self.__getstate__() | self._where)
        return twin

    def __deepcopy__(self, memo: object) -> Self:
        return self.__copy__()

    @exclusive
    def plot(
        self,
        field: Any = None,
        ax: "Axes | None" = None,
        *,
        cmap: Any = None,
        vmin: float | None = None,
        vmax: float | None = None,
        colorbar: bool = True,
        arrows: bool = False,
        label: str | None = None,
        scale_bar: bool = True,
    ) -> "Axes":
        """Draws a 1-D profile, or a 2-D field over shaded relief, and returns the Axes.

        Args:
            field: The name of one, such as "speed"; by default, the depth. Or any map, a map of
                vectors, or a function that makes one from a frame. An erosion model also draws
                its landscape: "before", "after" (its default) or "before_and_after".
            ax: By default, those of a new figure.
            cmap: A matplotlib colour map, or the name of one.
            vmin: The value at the foot of the colours, or in 1-D of the axis.
            vmax: The value at the top. With either limit the scale is linear.
            colorbar: Whether to draw a colour bar.
            arrows: Whether to draw the velocity as arrows.
            label: For the colour bar, or in 1-D the axis, in place of the field's own.
            scale_bar: Whether a map has a scale bar.
        """
        from thalweg.plot import Look, plot_field

        look = Look(cmap, vmin, vmax, colorbar, arrows, label, scale_bar)
        return plot_field(self, field, ax, look)

    @exclusive
    def animate(
        self, until: Moment, every: Duration, field: Any = None, **plot_options: Any
    ) -> "Animation":
        """Runs to `until`, and returns a matplotlib animation of the `frames` on the way.

        It plays in a notebook, and `save` writes a .gif or an .mp4. `field` and `plot_options` are
        those of `plot`, and `fps`, which is 12 by default. All frames share one scale.
        """
        from thalweg.plot.animation import animate

        return animate(self, until, every, field, **plot_options)

    def view(
        self,
        size: tuple[int, int] = (1280, 720),
        style: "WaterStyle | str" = "realistic",
        mode: str = "surface",
        detail: int | None = None,
    ) -> "WaterView":
        """A 3-D view of the model, paused. It is live in a notebook; `show()` opens a window.

        `size` is in pixels. `style` is a `WaterStyle`, "realistic", "toon" or "scientific". `mode`
        is "surface" or "volume". A grid of more than `detail` cells across is thinned to that; by
        default, to the picture's longer side.
        """
        if self._ranks.size > 1:
            raise ValueError(
                "the live view cannot be split across MPI ranks; watch the run file with "
                "`thalweg view`, or view the whole model that sim.gather() gives rank 0"
            )
        from thalweg.render.sources.base import ModelSource
        from thalweg.render.water_view import WaterView

        return WaterView(ModelSource(self), size, style, mode, detail)

    @exclusive
    def to_xarray(self) -> Any:
        """The present state as an `xarray.Dataset`, with the names and units of a run file."""
        frame = self._frame()
        fields = frame._stored_fields() | frame._steady_fields() | self._stored_maps()
        coordinates = self._coordinates()
        if self._ranks.size > 1:
            own = tuple(map(self._terrain._whole.own_centres, (0, 1)))
            coordinates = replace(coordinates, centres=own)
        return as_dataset(coordinates, frame.time, fields)

    def _budgets(self) -> list[Any]:
        return []

    @exclusive
    def _repr_html_(self) -> str:
        return model_html(self)

    def _coordinates(self) -> Coordinates:
        lattice = self._lattice
        centres = tuple(lattice.centres(axis) for axis in range(lattice.ndim))
        wkt = lattice.crs.to_wkt() if lattice.crs else None
        start = in_utc(self._start_date) if self._start_date else None
        quantities = STORED | self._named_fields()
        return Coordinates(centres, lattice.spacing, wkt, start, self._time_unit, quantities)

    def _layouts(self) -> dict[str, str]:
        """How ranks share each entry of the state."""
        return {name: layout.name for name, layout in self._core.layouts().items()}

    def _checkpoint(self, *, for_file: bool = False) -> Checkpoint:
        with self._locked():
            layouts = self._layouts()
            arrays: dict[str, Doubles] = {}
            arguments = encode(self._arguments(), arrays)
            state, tails = self._state_for_file() if for_file else (self._state(), {})
            records = self._record_editions(state)
        kind = next(c.__name__ for c in type(self).__mro__ if c in self._kinds.values())
        document = {"model": kind, "arguments": arguments, "state": [*state, *tails]}
        return Checkpoint(
            document | {"records": records, "layouts": layouts}, arrays | state, tails
        )

    @classmethod
    def _resumed(cls, checkpoint: Checkpoint, threads: int | None, **scene: Any) -> Self:
        model = object.__new__(cls)
        model._resume(checkpoint, threads, **scene)
        return model

    def _resume(self, checkpoint: Checkpoint, threads: int | None, **scene: Any) -> None:
        document, arrays = checkpoint.document, dict(checkpoint.arrays)
        arguments = decode(document["arguments"], arrays) | {"threads": threads} | scene
        self._restore(arguments, {name: arrays[name] for name in document["state"]})

    def __getstate__(self) -> dict[str, Any]:
        if self._ranks.size > 1:
            raise TypeError(
                "a model that is split across MPI ranks does not pickle; use sim.save(path), "
                "sim.copy() or sim.gather()"
            )
        checkpoint = self._checkpoint()
        return {
            "document": checkpoint.document,
            "arrays": checkpoint.arrays,
            "threads": self._asked_threads,
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        where = {"device": state["device"]} if "device" in state else {}
        self._resume(Checkpoint(state["document"], state["arrays"]), state["threads"], **where)

    @contextmanager
    def _locked(self) -> Iterator[CoreT]:
        """The core, which steps without the GIL and so must not be shared."""
        if not self._lock.acquire(blocking=False):
            raise RuntimeError(
                "another thread is using this model; give each thread its own copy()"
            )
        try:
            yield self._core
        finally:
            self._lock.release()

    def __setattr__(self, name: str, value: object) -> None:
        if name.startswith("_"):
            super().__setattr__(name, value)
            return
        if name not in self._assignable:
            raise AttributeError(
                f"{type(self).__name__} has no assignable {name!r}: "
                + checks.suggest(name, self._assignable)
            )
        with self._collective(f"assigning sim.{name}"), self._locked():
            super().__setattr__(name, value)

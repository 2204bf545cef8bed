"""Values that change in time."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from thalweg import checks
from thalweg.checks import Doubles
from thalweg.machine import require_memory
from thalweg.scene.data import SceneData
from thalweg.scene.dates import Duration, as_date, as_duration, require_start_date


@dataclass(frozen=True, eq=False, repr=False, init=False)
class Series(SceneData):
    """A value in time: a number, a vector or a map at each of `times`.

    `times` are seconds on the model's clock, or dates. `interpolation` is "linear", or "step" to
    hold each value until the next time. Outside its times a level holds its nearest value, and
    everything else is zero.
    """

    times: NDArray[Any]
    values: Doubles
    interpolation: str

    def __init__(self, times: ArrayLike, values: ArrayLike, interpolation: str = "linear") -> None:
        moments = _as_times(times)
        samples = checks.in_range("values", checks.array("values", values))
        if samples.shape[:1] != moments.shape:
            raise ValueError(
                f"a Series needs one value for each of its {len(moments)} times, but values has "
                f"shape {samples.shape}"
            )
        if samples.ndim == 1:
            checks.refuse("values", samples, np.isnan(samples), "fill the gap or drop that time")
        self._set(
            times=checks.read_only(moments),
            values=checks.read_only(samples),
            interpolation=checks.choice("interpolation", interpolation, ("linear", "step")),
        )

    @classmethod
    def from_function(cls, f: Callable[[float], Any], until: float, every: Duration) -> Self:
        """Samples `f(seconds)` now, from 0 to `until` at intervals of `every` seconds."""
        if not callable(f):
            raise TypeError(f"f must be a function of time in seconds, not {checks.brief(f)}")
        end, interval = checks.positive("until", until), as_duration("every", every)
        first = checks.array("f(0)", f(0.0))
        require_memory("this Series", 8 * (first.size + 1) * end / interval)
        times = np.append(interval * np.arange(math.ceil(end / interval * (1 - 1e-12))), end)
        later = [checks.array(f"f({time:g})", f(time)) for time in times[1:].tolist()]
        return cls(times, [first, *later])

    def _used_as(self, title: str, units: str, *, stepwise: bool) -> "Series":
        """The series that `title`, a strength in `units`, should use."""
        return self

    def _seconds(self, start_date: datetime | None) -> Doubles:
        """The times on the clock that starts at `start_date`."""
        if self.times.dtype.kind != "M":
            return self.times
        start = np.datetime64(require_start_date("a Series", start_date))
        return np.asarray((self.times - start) / np.timedelta64(1, "s"))


def _as_times(times: Any) -> NDArray[Any]:
    given = np.asanyarray(times)
    if given.ndim != 1 or len(given) < 2:
        raise ValueError(
            f"times must be a list of two or more, not {checks.brief(times)}; for a constant, use "
            "a plain number in place of a Series"
        )
    moments: NDArray[Any]
    if given.dtype.kind in "MU" or isinstance(given[0], date | str):
        moments = np.array([as_date("times", time) for time in given], "datetime64[ms]")
    else:
        seconds = given / np.timedelta64(1, "s") if given.dtype.kind == "m" else given
        moments = checks.array("times", seconds)
        checks.refuse("times", moments, ~np.isfinite(moments), "it must be finite")
    backward = np.flatnonzero(moments[1:] <= moments[:-1])
    if backward.size:
        k = backward[0] + 1
        raise ValueError(f"times must rise, but times[{k}] = {moments[k]} follows {moments[k - 1]}")
    return moments

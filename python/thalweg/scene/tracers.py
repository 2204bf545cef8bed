"""Things dissolved in the water, and spills of them."""

from dataclasses import KW_ONLY, dataclass
from datetime import datetime
from typing import Any

from thalweg import checks
from thalweg.scene.colors import as_color
from thalweg.scene.data import SceneData
from thalweg.scene.forcing import Forcing


@dataclass(frozen=True, eq=False, repr=False)
class Tracer(SceneData):
    """A concentration that the water carries, in any unit per m³, such as kg/m³.

    `initial` is a number or a map. `diffusion` is in m²/s, and `decay` is the rate k of exp(−k t),
    in 1/s. The view tints the water with `color`, or not at all if that is "none". The tint is full
    at the concentration `scale`: by default the highest initial one, or else the highest seen.
    """

    initial: Any = 0.0
    _: KW_ONLY
    diffusion: float = 0.0
    decay: float = 0.0
    color: Any = None
    scale: float | None = None

    def __post_init__(self) -> None:
        initial = self.initial
        if checks.is_number(initial):
            initial = checks.number("a tracer's concentration", initial)
        elif isinstance(initial, tuple):
            raise TypeError(f"a tracer's concentration is a number or a map, not {initial}")
        else:
            initial = checks.read_only(checks.array("a tracer's concentration", initial))
        self._set(
            initial=initial,
            diffusion=checks.number("diffusion", self.diffusion, least=0),
            decay=checks.number("decay", self.decay, least=0),
            color=None if self.color is None else as_color(self.color),
            scale=None if self.scale is None else checks.positive("scale", self.scale),
        )


@dataclass(frozen=True, eq=False, repr=False)
class Spill(Forcing):
    """An `amount` of the named `tracer`, shared over `where`, that comes with no water.

    The amount is a concentration times m³: kilograms, if the tracer is in kg/m³. It all lands at
    `start`, or evenly over a `duration`. What lands on dry ground waits there for water.
    """

    tracer: str
    amount: float

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.tracer, str):
            raise TypeError(f"Spill's tracer must be its name, not {checks.brief(self.tracer)}")
        amount = checks.number("Spill's amount", self.amount, least=0)
        if amount > 1e18:
            raise ValueError(f"Spill's amount is {amount:g}; give the tracer a larger unit")
        self._set(amount=amount)

    def _is_over(self, time: float, start_date: datetime | None) -> bool:
        start, end = self._window(start_date)
        return start < time if self.duration is None else end <= time

"""A model's `tracers=` and their inputs, checked and handed to the core."""

import math
import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from thalweg import _core, checks
from thalweg.checks import Doubles
from thalweg.models.placing.placement import Placement
from thalweg.scene.action import Action, Carrier
from thalweg.scene.clouds import Clouds
from thalweg.scene.forcing import Evaporation
from thalweg.scene.series import Series
from thalweg.scene.terrain import Terrain
from thalweg.scene.tracers import Spill, Tracer

_COLORS = ("#e0164f", "#8ee01c", "#ffb000", "#8a2be2", "#ff5a14", "#f4f0e6")
#: What a run file of 0.1.0 could hold. It never grows: a later field gives way to a tracer.
_RESERVED = re.compile(
    "x|y|time|crs|restart|bodies|VTKHDF|depth|level|displaced|bed|u|v|velocity|speed|discharge|"
    "change|eroded|deposited|soil_depth|sediment|mean_depth|vegetation|max_depth|max_level|"
    "max_speed|max_depth_speed|arrival_time|fill|liquid|solid|flow_x|flow_y|flow_z|splash"
)


def as_tracers(tracers: Any, terrain: Terrain) -> tuple[dict[str, Tracer], dict[str, Doubles]]:
    """Each tracer's settings, with a colour, and its concentration at the start."""
    settings, starts = {}, {}
    for index, (name, value) in enumerate(as_named(tracers).items()):
        if not isinstance(name, str) or not re.fullmatch(r"[^\W\d][\w -]{0,62}(?<! )", name):
            raise ValueError(
                f"a tracer's name must be a letter and then letters, digits, spaces, _ or -, such "
                f"as 'dye', not {checks.brief(name)}"
            )
        if _RESERVED.fullmatch(name):
            raise ValueError(f"a tracer cannot be named {name!r}, which a run file uses; rename it")
        tracer = value if isinstance(value, Tracer) else Tracer(value)
        starts[name] = as_concentration(name, tracer.initial, terrain)
        highest = terrain._whole.highest(starts[name])
        settings[name] = tracer._replace(
            initial=0.0,
            color=tracer.color or _COLORS[index % len(_COLORS)],
            scale=tracer.scale or (highest if highest > 0 else None),
        )
    return settings, starts


def as_named(tracers: Any) -> Mapping[Any, Any]:
    if not isinstance(tracers, Mapping):
        raise TypeError(
            f"tracers must be a dict by name, such as {{'dye': 0.0}}, not {checks.brief(tracers)}"
        )
    return tracers


def as_concentration(name: str, value: Any, terrain: Terrain) -> Doubles:
    title = f"the tracer {name!r}"
    return checks.plausible(title, terrain._as_map(title, value))


def index_of(name: object, names: Collection[str]) -> int:
    if name not in names:
        cure = checks.suggest(name, names) if names else f"pass tracers={{{name!r}: 0}} to it"
        raise ValueError(f"this model has no tracer {name!r}: {cure}")
    return list(names).index(str(name))


def place_spill(spill: Spill, names: Collection[str], placement: Placement) -> _core.Spill:
    tracer, terrain = index_of(spill.tracer, names), placement.terrain
    weights = placement.weights(spill)
    cells = placement.total(weights)
    start, end = spill._window(placement.start_date)
    amount = spill.amount / (cells * math.prod(terrain._lattice.spacing))
    end = start if spill.duration is None else end
    return _core.Spill(tracer, start, end, amount, placement.pattern(weights))


def place_inputs(
    forcing: Sequence[Action],
    rules: Sequence[Action],
    names: Collection[str],
    placement: Placement,
    first: int = 0,
) -> _core.TracerInputs:
    """Both are in the core's order, which skips spills and clouds; `forcing` from `first` on."""
    others = [item for item in forcing if not isinstance(item, Spill | Clouds)]
    return _core.TracerInputs(
        _doses(others, names, placement, first),
        _doses(rules, names, placement),
        [index for index, item in enumerate(others, first) if isinstance(item, Evaporation)],
        [place_spill(item, names, placement) for item in forcing if isinstance(item, Spill)],
    )


def _doses(
    actions: Sequence[Action], names: Collection[str], placement: Placement, first: int = 0
) -> list[_core.Dose]:
    return [
        _core.Dose(
            index,
            index_of(name, names),
            placement.schedule(action, value),
            value.values.tolist() if isinstance(value, Series) else [value],
        )
        for index, action in enumerate(actions, first)
        if isinstance(action, Carrier)
        for name, value in action.tracers or ()
    ]

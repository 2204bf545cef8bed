"""The concentrations that a model or a frame holds."""

from collections.abc import Iterator, Mapping
from typing import Any, NoReturn

from thalweg import checks
from thalweg.checks import Floats, read_only
from thalweg.models.budget import Budget


class TracerBudget(Budget):
    """Amounts of a tracer, in its concentration's unit times m³."""

    def __str__(self) -> str:
        return super().__str__().replace(" m³", "")


class Tracers(Mapping[str, Floats]):
    """A snapshot of each tracer's concentration, by name: 0 where there is no water."""

    def __init__(self, maps: Mapping[str, Floats]) -> None:
        self._maps = {name: read_only(values) for name, values in maps.items()}

    def __getitem__(self, name: str) -> Floats:
        if name not in self._maps:
            cure = checks.suggest(name, self._maps) if self else "pass tracers= to the model"
            raise KeyError(f"there is no tracer {name!r}: {cure}")
        return self._maps[name]

    def __setitem__(self, name: str, value: object) -> NoReturn:
        raise TypeError(f"this is a snapshot; write sim.tracers = {{{name!r}: ...}}")

    def __iter__(self) -> Iterator[str]:
        return iter(self._maps)

    def __len__(self) -> int:
        return len(self._maps)

    def __reduce__(self) -> tuple[Any, ...]:
        return Tracers, (self._maps,)

    def __repr__(self) -> str:
        return f"<Tracers: {', '.join(self) or 'none'}>"

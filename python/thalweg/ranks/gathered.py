"""Maps that are joined one at a time, so that the first rank never holds them all."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any


class Gathered(Mapping[str, Any]):
    """Looking a name up calls `gather`, so all ranks must look up the same ones, in one order."""

    def __init__(self, names: Iterable[str], gather: Callable[[str], Any]) -> None:
        self._names = list(names)
        self._gather = gather

    def __getitem__(self, name: str) -> Any:
        if name not in self:
            raise KeyError(name)
        return self._gather(name)

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def send_all(self) -> None:
        """This rank's part, while the first one goes through them."""
        for name in self._names:
            self._gather(name)

"""The maps of a water model's maxima and arrival time."""

from typing import TYPE_CHECKING, Any, ClassVar

from thalweg.checks import Floats
from thalweg.models.fields import HIGHEST_LEVEL, Field, Fields

NOT_RECORDED = "not recorded"


class Maximum(property):
    """The attribute for the core's field of the same name, which `maxima=True` records."""

    names: ClassVar[list[str]] = []

    def __init__(self, doc: str) -> None:
        super().__init__(lambda model: model._read_maximum(self._name))
        self.__doc__ = doc

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name
        self.names.append(name)

    if TYPE_CHECKING:

        def __get__(self, model: Any, owner: type | None = None, /) -> Floats: ...  # type: ignore[override]


def maxima_fields(*, recorded: bool) -> Fields:
    """Beside the core's. One that is not recorded is listed, so that reading it names the cure."""
    names = [*Maximum.names, *HIGHEST_LEVEL]
    return HIGHEST_LEVEL if recorded else dict.fromkeys(names, Field(NOT_RECORDED, "1"))


class NotRecordedError(AttributeError, ValueError):
    """A field that the model was not asked to record."""

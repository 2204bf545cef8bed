"""A model in plain data."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from thalweg.checks import Doubles

#: Gives a flat array's values from an index on.
Tail = Callable[[int], Doubles]


@dataclass(frozen=True)
class Checkpoint:
    """A JSON document and the float64 arrays that it names, which are flat if read from a file."""

    document: dict[str, Any]
    arrays: Mapping[str, Doubles]
    #: Long records that `arrays` leaves out, as a file has most of them already.
    tails: Mapping[str, Tail] = field(default_factory=dict)

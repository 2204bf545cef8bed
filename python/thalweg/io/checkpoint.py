"""A model in plain data."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from thalweg.checks import Doubles


@dataclass(frozen=True)
class Checkpoint:
    """A JSON document and the float64 arrays that it names, which are flat if read from a file."""

    document: dict[str, Any]
    arrays: Mapping[str, Doubles]

"""A model's `forcing=`, checked."""

from collections.abc import Iterable
from typing import Any

from thalweg import checks
from thalweg.scene.boundaries import Boundary
from thalweg.scene.forcing import Forcing


def as_forcing(forcing: Any) -> tuple[Forcing, ...]:
    """One forcing, or any collection of them, as a tuple."""
    several = isinstance(forcing, Iterable) and not isinstance(forcing, str | dict)
    items = tuple(forcing) if several else (forcing,)
    for item in items:
        if not isinstance(item, Forcing):
            cure = "it belongs in boundaries=" if isinstance(item, Boundary) else "try tw.Rain(10)"
            raise TypeError(f"forcing must be a list of forcings, not {checks.brief(item)}; {cure}")
    return items

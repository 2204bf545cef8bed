"""Keeps other threads out of a model for the whole of a method."""

import functools
from collections.abc import Callable
from typing import Any, TypeVar, cast

Method = TypeVar("Method", bound=Callable[..., Any])


def exclusive(method: Method) -> Method:
    """For one that goes to the core more than once, and so could mix two states."""

    @functools.wraps(method)
    def held(model: Any, /, *arguments: Any, **options: Any) -> Any:
        with model._locked():
            return method(model, *arguments, **options)

    return cast(Method, held)

"""Holds Ctrl-C and other signals back while a library that calls Python is at work."""

import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

_SIGNALS = tuple(signal.valid_signals())


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Runs signals' handlers after the block. HDF5 cannot survive an exception in its callbacks."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    held: list[int] = []
    handlers = {each: own for each in _SIGNALS if callable(own := signal.getsignal(each))}
    try:
        with ExitStack() as stack:
            for each, own in handlers.items():
                stack.callback(signal.signal, each, own)
                signal.signal(each, lambda number, _: held.append(number))
            yield
    finally:
        for each, own in handlers.items():
            if each in held:
                own(each, None)

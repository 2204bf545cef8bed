"""Compiled kernels, kept on disk between runs."""

import hashlib
import os
import uuid
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

_DIGEST_SIZE = hashlib.sha256().digest_size


def cached(key: str, make: Callable[[], bytes]) -> bytes:
    """What `make` gave for this key before, or gives now. A cache that fails only costs time."""
    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111
    path = Path(home, "thalweg", "kernels", hashlib.sha256(key.encode()).hexdigest())
    with suppress(OSError):
        kept = path.read_bytes()
        # A driver may crash on a binary that was cut short.
        if hashlib.sha256(binary := kept[_DIGEST_SIZE:]).digest() == kept[:_DIGEST_SIZE]:
            return binary
    binary = make()
    draft = path.with_suffix(f".{uuid.uuid4().hex}")
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(hashlib.sha256(binary).digest() + binary)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    return binary

"""Writes a file under another name first, so that a failure leaves the old one as it was."""

import errno
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from thalweg.io.paths import PathLike, require_folder_for


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """An empty draft with the same suffix, which takes the file's place if all goes well.

    As with writing in place, a link is followed, and the file's permissions are heeded and kept.
    """
    path = require_folder_for(path)
    target = path.resolve()
    draft = target.with_name(f".{uuid.uuid4().hex}{path.suffix}")
    try:
        if target.exists() and not os.access(target, os.W_OK):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
        draft.touch()
        yield draft
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        if error.errno is None:
            raise
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        draft.unlink(missing_ok=True)

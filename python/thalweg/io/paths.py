"""Checks on the paths that users give."""

import errno
import os
from pathlib import Path

from thalweg.checks import brief

PathLike = str | os.PathLike[str]


def as_path(path: object) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise TypeError(f"a file's path must be a str or a Path, not {brief(path)}")
    try:
        return Path(path).expanduser()
    except RuntimeError:  # "~old.csv" is a file, as it is in a shell that knows no such user
        return Path(path)


def _refuse_all_but_files(path: Path) -> None:
    if path.is_dir():
        raise IsADirectoryError(errno.EISDIR, "this is a folder, not a file", str(path))
    if path.exists() and not path.is_file():
        raise OSError(errno.EINVAL, "this is not a regular file", str(path))


def require_file(path: PathLike) -> Path:
    """A file to read."""
    path = as_path(path)
    _refuse_all_but_files(path)
    if not path.exists():
        raise FileNotFoundError(errno.ENOENT, "there is no such file", str(path))
    return path


def require_folder_for(path: PathLike) -> Path:
    """A file to write."""
    path = as_path(path)
    _refuse_all_but_files(path)
    if not path.parent.is_dir():
        raise FileNotFoundError(errno.ENOENT, "the file's folder does not exist", str(path))
    return path

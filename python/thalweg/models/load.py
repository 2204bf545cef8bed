"""Brings a model back from a run file."""

from typing import Any

from thalweg import checks
from thalweg.io.paths import PathLike
from thalweg.machine import TooLargeError
from thalweg.models.model import Model
from thalweg.ranks import Ranks, as_ranks


def load(path: PathLike, threads: int | None = None, comm: Any = None) -> Any:
    """The model at a run file's last checkpoint. `run(output=path)` then goes on in that file.

    It is safe after a crash, and while a run is writing the file. With an mpi4py `comm`, each
    rank reads its own strip, however many ranks wrote the file.
    """
    if threads is not None:
        checks.count("threads", threads, least=1)
    return load_onto(path, threads, as_ranks(comm))


def load_onto(path: PathLike, threads: int | None, ranks: Ranks) -> Any:
    from thalweg.io.checkpoint_store import read_checkpoint, read_identity
    from thalweg.io.run_file import DAMAGE, RunFileError, read_run

    if ranks.size > 1:
        from thalweg.models.shallow_water.load_strip import load_strip

        return load_strip(path, threads, ranks)
    with read_run(path) as file:
        checkpoint, identity = read_checkpoint(file), read_identity(file)
    try:
        model = object.__new__(Model._kinds[checkpoint.document["model"]])
        model._resume(checkpoint, threads)
    except TooLargeError:
        raise
    except DAMAGE as error:
        raise RunFileError(
            f"cannot restore {path}, which is damaged or from a later thalweg: {error}"
        ) from error
    model._identities.add(identity)
    return model

"""Brings a model back from a run file."""

from typing import Any

from thalweg import checks
from thalweg.drivers import Device, choose
from thalweg.io.paths import PathLike
from thalweg.models.model import Model
from thalweg.ranks import as_ranks


def load(
    path: PathLike, threads: int | None = None, comm: Any = None, device: str | Device = "cpu"
) -> Any:
    """The model at a run file's last checkpoint. `run(output=path)` then goes on in that file.

    It is safe after a crash, and while a run is writing the file. With an mpi4py `comm`, each
    rank reads its own strip, however many ranks wrote the file. A `ShallowWater` goes on
    on `device`, wherever it ran before.
    """
    from thalweg.models.recording.loader import load_onto

    if threads is not None:
        checks.count("threads", threads, least=1)
    ranks = as_ranks(comm)
    with ranks.together("choosing a device"):
        chosen = choose(device, ranks)
    return load_onto(path, threads, ranks, Model._kinds, chosen)

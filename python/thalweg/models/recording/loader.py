"""Brings a model back from a run file, whole or a strip on each rank."""

from collections.abc import Mapping
from typing import Any

from thalweg.drivers import Device, DeviceError, HostOnlyError
from thalweg.io.checkpoint_store import read_checkpoint, read_document, read_identity
from thalweg.io.paths import PathLike
from thalweg.io.run_file import DAMAGE, RunFileError, read_run
from thalweg.machine import TooLargeError
from thalweg.models.recording.strip_checkpoints import read_strip, whole_lattice
from thalweg.ranks import HALO, Ranks


def load_onto(
    path: PathLike,
    threads: int | None,
    ranks: Ranks,
    kinds: Mapping[str, Any],
    device: Device | None = None,
) -> Any:
    """`kinds` are the models' classes, by the names that files give them."""
    if ranks.size > 1:
        return _load_strip(path, threads, ranks, kinds, device)
    with read_run(path) as file:
        checkpoint, identity = read_checkpoint(file), read_identity(file)
    try:
        kind = kinds[name := checkpoint.document["model"]]
        if device and name != "ShallowWater":
            raise HostOnlyError(
                f"{path} holds a {name}, which runs only on the processor; leave device out"
            )
        model = kind._resumed(checkpoint, threads, **{"device": device} if device else {})
    except (TooLargeError, DeviceError, HostOnlyError):
        raise
    except DAMAGE as error:
        raise RunFileError(
            f"cannot restore {path}, which is damaged or from a later thalweg: {error}"
        ) from error
    model._identities.add(identity)
    return model


def _load_strip(
    path: PathLike,
    threads: int | None,
    ranks: Ranks,
    kinds: Mapping[str, Any],
    device: Device | None,
) -> Any:
    with ranks.together("tw.load"):
        # Errors within `read_run` are taken for damage, so what is merely unfit is raised after.
        with read_run(path) as file:
            document, identity = read_document(file), read_identity(file)
            kind = document["model"]
            kind = "bodies" if "bodies" in document["state"] else kind
            whole = whole_lattice(document, ranks) if kind == "ShallowWater" else None
            if whole and whole.ndim == 2 and whole.shape[0] >= HALO * ranks.size:
                checkpoint, terrain = read_strip(file, document, whole)
        if whole is None or whole.ndim == 1:
            ranks.require_one("a 1-D terrain" if whole else kind)
        else:
            ranks.rows(whole.shape[0])
        if len(set(ranks.each(identity))) > 1:
            raise OSError(f"the ranks found different checkpoints in {path}; is a run writing it?")
        model = kinds[kind]._resumed(checkpoint, threads, terrain=terrain, device=device)
        model._identities.add(identity)
        return model

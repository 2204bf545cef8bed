"""Brings a model back from a run file, a strip on each rank."""

from thalweg.io.checkpoint_store import read_document, read_identity
from thalweg.io.paths import PathLike
from thalweg.io.run_file import read_run
from thalweg.models.recording.strip_checkpoints import read_strip, whole_lattice
from thalweg.models.shallow_water.model import ShallowWater
from thalweg.ranks import HALO, Ranks


def load_strip(path: PathLike, threads: int | None, ranks: Ranks) -> ShallowWater:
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
        model = object.__new__(ShallowWater)
        model._resume(checkpoint, threads, terrain=terrain)
        model._identities.add(identity)
        return model

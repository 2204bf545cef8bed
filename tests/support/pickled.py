"""One of everything that a user can pickle, and what a user can read of each.

A release's pickles in tests/python/released hold these, so add a thing rather than change one.
"""

import lzma
import pickle
import tempfile
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

import thalweg as tw
from support.full_scenes import CRS, SCENES
from support.scenes import hills


def storm():
    """In float32, with the forcing and boundaries that the full scene lacks."""
    return tw.ShallowWater(
        hills((8, 11)),
        level=0.8,
        manning=np.linspace(0.02, 0.05, 88).reshape(8, 11),
        dtype="float32",
        gravity=9.8,
        cfl=0.4,
        max_step=0.1,
        boundaries={
            "west": tw.Discharge(tw.Series([0, 9], [1, 3]), tracers={"mud": 2}),
            "north": tw.Wave(tw.Series([0, 9], [0.8, 1])),
            "south": tw.Wall(),
        },
        forcing=[
            tw.Rain(9000, where=tw.Polygon([(1, 1), (9, 2), (4, 7)]), start=0.5, duration=3),
            tw.Source(0.5, where=(7.5, 3.5), tracers={"mud": 5}),
            tw.Infiltration(900),
            tw.Wind((20, -5), drag=0.002),
            tw.Pressure(np.linspace(0, 500, 88).reshape(8, 11)),
            tw.Force((0.05, 0.1)),
            tw.Coriolis(52),
        ],
        tracers={"mud": tw.Tracer(0.1, color="brown", scale=2)},
        maxima=True,
        arrival_depth=0.9,
    )


def flume():
    return tw.ShallowWater(
        tw.Terrain(np.zeros(20), cell_size=0.5, origin=3),
        depth=np.repeat([1, 0.5], 10),
        scheme="cir",
        boundaries=tw.Periodic(),
        gauges={"middle": 8.2},
    )


#: Each with a time that sees it change.
MODELS = SCENES | {"storm": (storm, 1), "flume": (flume, 1)}


def read_series():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "rain.csv")
        path.write_text("date,rain (mm/h)\n2024-06-01T00:00Z,1\n2024-06-01T01:00Z,4\n")
        return tw.Series.read(path)


def things():
    """By name. The models are in mid-run."""
    found = {}
    for name, (make, every) in MODELS.items():
        sim = found[name] = make()
        *_, found[f"{name} frame"] = sim.frames(2 * every, every)
        for part in ("budget", "soil_budget", "boundaries", "forcing"):
            if hasattr(sim, part):
                found[f"{name} {part}"] = getattr(sim, part)
    for part in ("tracers", "tracer_budgets", "gauges", "bodies", "tracks"):
        found[part] = getattr(found["shallow-water"], part)
    square = np.array([(0, 0), (9, 0), (9, 9), (0, 9)])
    return found | {
        "drop path": found["drops"].trace((8.5, 6.5)),
        "splashes": found["voxels"].splashes,
        "terrain": tw.Terrain([[1, np.nan], [3, 4]], (2, 3), (5e5, 4e6), CRS),
        "line": tw.Line([(0, 1), (2, 3), (5, 3)]),
        "polygon": tw.Polygon(square, holes=[square / 3 + 3]),
        "series of maps": tw.Series([0, 5], np.arange(12).reshape(2, 2, 3), "step"),
        "series from a file": read_series(),
        "dated rain": tw.Rain(3, start=datetime(2024, 6, 1, tzinfo=UTC), duration=60),
        "outflow": tw.Outflow(slope=0.01),
        "tracer": tw.Tracer(np.eye(2), diffusion=0.1, decay=0.2, color="red", scale=3),
        "lava spring": tw.Spring(9, where=np.s_[1, 2:4, ::2], liquid=tw.LAVA),
        "drain": tw.Drain(5, where=np.arange(8).reshape(2, 2, 2) > 5),
        "style": tw.WaterStyle(),
    }


def readings(thing, path=""):
    """Each public attribute, at any depth, as plain data by its path."""
    if isinstance(thing, Mapping):
        parts = thing.items()
    elif isinstance(thing, tuple | list):
        parts = enumerate(thing)
    elif type(thing).__module__.startswith("thalweg") and not isinstance(thing, int | float):
        names = (name for name in dir(thing) if name[0] != "_" and name != "threads")
        parts = ((name, getattr(thing, name, None)) for name in names)
    else:
        return {path: str(thing) if hasattr(thing, "to_wkt") else np.asarray(thing)}
    return {
        inner: value
        for name, part in parts
        if not callable(part)
        for inner, value in readings(part, f"{path}/{name}").items()
    }


def stored_names(thing):
    """The names that its pickle, and so a run file, gives to classes and arguments."""
    found = set()

    def add_document(data, path):
        if isinstance(data, dict):
            for key, item in data.get("items", ()):
                found.add(f"{path}.{key}")
                if key in ("settings", "records", "rules"):
                    add_document(item, f"{path}.{key}")

    class Watcher(pickle.Pickler):
        def reducer_override(self, part):
            if isinstance(part, tw.scene.data.SceneData):
                _, (kind, arguments) = part.__reduce__()
                found.update(f"{kind.__name__}.{name}" for name in arguments)
            elif isinstance(part, tw.models.model.Model):
                document = part.__getstate__()["document"]
                add_document(document["arguments"], document["model"])
            return NotImplemented

    with tempfile.TemporaryFile() as file:
        Watcher(file).dump(thing)
    return found


def read_pickles(folder):
    """By name: a thing's "pickle", its "readings", and what a model showed "later"."""
    return pickle.loads(lzma.decompress((folder / "pickles.xz").read_bytes()))

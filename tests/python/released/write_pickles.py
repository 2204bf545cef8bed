"""Writes this release's pickles, and the names that they and users' imports rely on.

Run it as `write.py` is run. A file that exists is never written again.
"""

import io
import json
import lzma
import pickle
import runpy
from collections import defaultdict
from pathlib import Path

import thalweg as tw
from support.full_scenes import shown_by
from support.pickled import MODELS, readings, stored_names, things

modules = defaultdict(set)


class Watcher(pickle.Unpickler):
    def find_class(self, module, name):
        modules[module].add(name)
        return super().find_class(module, name)


pickles, stored = {}, set()
for name, thing in things().items():
    pickles[name] = {"pickle": pickle.dumps(thing), "readings": readings(thing)}
    Watcher(io.BytesIO(pickles[name]["pickle"])).load()
    stored |= stored_names(thing)
    if name in MODELS:
        thing.run(4 * MODELS[name][1])
        pickles[name]["later"] = shown_by(thing)

for thing in runpy.run_path(Path(__file__).parents[3] / "scripts/api.py")["entries"]().values():
    if hasattr(thing, "__qualname__"):
        modules[thing.__module__].add(thing.__qualname__)

arguments = defaultdict(list)
for path in sorted(stored):
    kind, name = path.split(".", 1)
    arguments[kind].append(name)
names = {
    "arguments": {kind: " ".join(names) for kind, names in arguments.items()},
    "modules": {
        m: " ".join(sorted(modules[m])) for m in sorted(modules) if m.startswith("thalweg")
    },
}
folder = Path(__file__).parent / tw.__version__
for path, content in {
    folder / "pickles.xz": lzma.compress(pickle.dumps(pickles)),
    folder / "names.json": f"{json.dumps(names, indent=1)}\n".encode(),
}.items():
    if not path.exists():
        path.write_bytes(content)
        print(f"Wrote {path}")

"""Writes this release's run files: `PYTHONPATH=tests python tests/python/released/write.py`.

Beside each goes what its model showed as it was saved, and after as long again. A file that exists
is never written again.
"""

from pathlib import Path

import numpy as np

import thalweg as tw
from support.full_scenes import SCENES, shown_by

folder = Path(__file__).parent / tw.__version__
folder.mkdir(exist_ok=True)
for name, (make, every) in SCENES.items():
    sim, path = make(), folder / f"{name}.vtkhdf"
    if not path.exists():
        sim.run(2 * every, path, every)
        np.savez_compressed(folder / f"{name}.saved.npz", **shown_by(sim))
        sim.run(4 * every)
        np.savez_compressed(folder / f"{name}.later.npz", **shown_by(sim))
        path.with_suffix(".bodies.vtkhdf").unlink(missing_ok=True)
        print(f"Wrote {path}")

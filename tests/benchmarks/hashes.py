"""Shows that a change leaves every result's bits alone: `make hashes` before it, and again after.

The first run records a hash of each entry of many checkpoints. Later runs list those that differ.
"""

import hashlib
import json
import os
import sys
import tempfile
import warnings
from itertools import product
from pathlib import Path

import thalweg as tw
from support import full_scenes, rank_scenes, ranks
from support.scenes import hills
from thalweg import _core

RAMP = tw.Series([0, 1, 9], [0, 2000, 100])
PATCH = tw.Circle((7, 5), 4)
EXCHANGES = {
    "rain": [tw.Rain(RAMP, where=PATCH)],
    "sources": [tw.Source(0.1, where=(3.5, 3.5)), tw.Source(-0.1, where=PATCH, start=1)],
    "losses": [tw.Evaporation(90), tw.Infiltration(400, where=PATCH), tw.Rain(900)],
    "contest": [tw.Rain(RAMP), tw.Infiltration(800)],
    "soils": [tw.GreenAmpt(90, 110, 0.3), tw.GreenAmpt(50, 40, 0.2, where=PATCH), tw.Rain(900)],
    "clouds": [tw.Clouds((9, 1), 4000, over=PATCH, cover=3), tw.Rain(10)],
}
PUSHES = {
    "force": [tw.Force((0.1, -0.2), where=PATCH, duration=2), tw.Force((0.01, 0))],
    "pressure": [tw.Pressure(RAMP, where=PATCH, duration=2), tw.Pressure(50, start=1)],
    "wind": [tw.Wind((12, 3)), tw.Wind(tw.Series([0, 9], [(1, 9), (4, 0)]), 2e-3, where=PATCH)],
    "coriolis": [tw.Coriolis(50), tw.Force((0.1, 0))],
}


def edges(level):
    tide = tw.Series([0, 9], [level, level + 0.2])
    kinds = {
        "periodic": tw.Periodic(),
        "absorbing": tw.Absorbing(),
        "outflow": tw.Outflow(duration=0.3),
        "normal depth": [tw.Outflow(0.01), tw.Wall(where=tw.Circle((0, 5), 3))],
        "level": tw.Level(tide),
        "wave": tw.Wave(tide),
        "discharge": tw.Discharge(tw.Series([0, 2], [0.1, 0.9])),
    }
    return {name: {"boundaries": kind} for name, kind in kinds.items()}


def small_runs():
    ground = hills((12, 37))
    for scheme, dtype in product(("staggered", "muscl", "cir"), ("float64", "float32")):
        level = 4 if scheme == "cir" else 0.3
        options = {"scheme": scheme, "dtype": dtype, "manning": 0.03, "maxima": True}
        forced = {name: {"forcing": forcing} for name, forcing in (EXCHANGES | PUSHES).items()}
        for name, scene in (forced | edges(level)).items():
            water = {"level": level + 0.1 * PATCH_MAP}
            yield f"{scheme} {dtype} {name}", tw.ShallowWater(ground, **water, **options, **scene)
        flume = tw.Terrain(ground.elevation[4], 1)
        scene = {"forcing": [tw.Rain(RAMP), tw.Wind(9)], "boundaries": {"west": tw.Wave(level + 1)}}
        yield f"{scheme} {dtype} 1-D", tw.ShallowWater(flume, level=level, **options, **scene)
    exchanged = {name: {"forcing": forcing} for name, forcing in EXCHANGES.items()}
    for name, scene in (exchanged | edges(0.3)).items():
        yield f"pipes {name}", tw.PipeErosion(ground, level=0.3, speedup=50, **scene)
    for threads in (1, 2):
        wide, rain = hills((130, 200)), tw.Rain(5000)
        dam = {"level": 0.5 + (wide.x < 30) + 0 * wide.elevation, "threads": threads}
        things = {"tracers": {"dye": tw.Tracer(wide.elevation, diffusion=0.1)}, "forcing": rain}
        yield f"threads {threads}", tw.ShallowWater(wide, scheme="muscl", **dam, **things)
        yield f"resting {threads}", tw.ShallowWater(wide, scheme="muscl", maxima=True, **dam)
        yield f"pipes {threads}", tw.PipeErosion(wide, forcing=rain, threads=threads)


PATCH_MAP = hills((12, 37)).mask(PATCH)


def hashed(name, sim):
    return {
        f"{name}: {key}": hashlib.sha256(values.tobytes()).hexdigest()[:16]
        for key, values in sim._checkpoint().arrays.items()
    }


def split_runs(comm):
    """With edits and a restart."""
    found = {}
    for name, make in rank_scenes.SCENES.items():
        with tempfile.TemporaryDirectory() as own:
            path = Path(comm.bcast(own) if comm else own) / "run.vtkhdf"
            rank_scenes.first_half(make(comm), path)
            rank_scenes.second_half(sim := tw.load(path, comm=comm), path)
            found |= hashed(name, sim.gather(everywhere=True))
    return found


def all_hashes():
    found = {}
    for simd in _core.instruction_sets():
        os.environ["THALWEG_SIMD"] = simd
        for name, sim in small_runs():
            sim.run(1.5)
            (sim := sim.copy()).run(3)
            found |= hashed(f"{simd} {name}", sim)
        for name, (make, every) in full_scenes.SCENES.items():
            (sim := make()).run(4 * every)
            found |= hashed(f"{simd} full {name}", sim)
        found |= {f"{simd} {key}": value for key, value in split_runs(None).items()}
    program = """
        import json
        from benchmarks.hashes import split_runs
        found = split_runs(comm)
        if comm.rank == 0:
            print(json.dumps(found))
    """
    split = json.loads(ranks.run(2, *ranks.script(program)))
    return found | {f"two ranks {key}": value for key, value in split.items()}


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    record, now = Path(sys.argv[1]), all_hashes()
    if not record.exists():
        record.write_text(json.dumps(now, indent=0))
    before = json.loads(record.read_text())
    changed = [key for key in before if before[key] != now.get(key)]
    print(*changed, f"{len(changed)} of the {len(before)} hashes in {record} differ", sep="\n")
    sys.exit(bool(changed))

"""What tracers and bodies add to a step at 512², as ratios within one run."""

from statistics import median
from time import perf_counter

import numpy as np

import thalweg as tw

CELLS, ROUNDS, STEPS = 512, 11, 6
TARGETS = {"one tracer": 1.3, "100 bodies": 1.3}


def basin(**options):
    """Wholly wet and wavy, with 1 m cells."""
    y, x = np.mgrid[:CELLS, :CELLS]
    bed = 0.3 * np.sin(x / 17) * np.cos(y / 23)
    level = 2 + 0.2 * np.sin(x / 9 + y / 13)
    return tw.ShallowWater(tw.Terrain(bed), level=level, threads=1, **options)


def scenes():
    rng = np.random.default_rng(0)
    speckle = rng.random((CELLS, CELLS))
    places = 30 + 50 * np.mgrid[:10, :10].reshape(2, -1).T + rng.uniform(-20, 20, (100, 2))
    bodies = [
        tw.Box((3, 1, 0.6), place, 600, rotation=37 * k) if k % 4 else tw.Sphere(1, place, 400)
        for k, place in enumerate(places)
    ]
    return {
        "neither": {},
        "one tracer": {"tracers": {"dye": speckle}},
        "with diffusion and decay": {
            "tracers": {"dye": tw.Tracer(speckle, diffusion=0.1, decay=0.01)}
        },
        "four tracers": {"tracers": dict.fromkeys("abcd", speckle)},
        "100 bodies": {"bodies": bodies},
    }


def step_times(**options):
    """The scenes take turns, so that a busy machine slows them alike."""
    models = {name: basin(**things, **options) for name, things in scenes().items()}
    times = {name: [] for name in models}
    for sim in models.values():
        sim.step(10)
    for _ in range(ROUNDS):
        for name, sim in models.items():
            began = perf_counter()
            sim.step(STEPS)
            times[name].append((perf_counter() - began) / STEPS)
    return times


def main():
    columns = [step_times(manning=0.03), step_times(), step_times(manning=0.03, dtype="float32")]
    print("| Step | With friction | Without | float32, with | Target |")
    print("| --- | --- | --- | --- | --- |")
    plain = [f"{1e3 * median(times['neither']):.1f} ms" for times in columns]
    print(f"| neither | {' | '.join(plain)} | |")
    for name in list(columns[0])[1:]:
        ratios = [f"{np.median(np.divide(t[name], t['neither'])):.2f}" for t in columns]
        print(f"| {name} | {' | '.join(ratios)} | {TARGETS.get(name, '')} |")


if __name__ == "__main__":
    main()

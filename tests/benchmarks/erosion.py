"""Prints the speeds in docs/erosion.md, and exits with 1 if a target is missed."""

import sys

import thalweg as tw
from benchmarks.timing import in_turn
from support import numpy_pipes


def main():
    hills = tw.Terrain.fractal(1024, 1.0)
    depth = 0.02 + 0 * hills.elevation
    one, oracle = numpy_pipes.pair(hills, depth, 500, threads=1)
    two, _ = numpy_pipes.pair(hills, depth, 500, threads=2)
    pipes = in_turn(
        {
            "numpy": lambda: [oracle.step(0.01) for _ in range(4)],
            1: lambda: one.step(4),
            2: lambda: two.step(4),
        },
        rounds=5,
    )

    def rain(threads):
        sim = tw.DropletErosion(hills, lifetime=30, slippage=False, threads=threads)
        return lambda: sim.run(until=sim.time + 500_000)

    drops = in_turn({1: rain(1), 2: rain(2)}, rounds=3)
    island = tw.Terrain.fractal(island=True)
    whole = in_turn({m: lambda m=m: tw.erode(island, m) for m in ("pipes", "drops")}, rounds=1)
    rows = [
        (f"Pipes against NumPy ({250 * pipes[1]:.0f} ms a step)", pipes["numpy"] / pipes[1], 15),
        ("Pipes, two threads against one", pipes[1] / pipes[2], 1.6),
        ("Millions of 30-step drops in 2.5 s", 1.25 / drops[1], 1),
        ("Drops, two threads against one", drops[1] / drops[2], 1.6),
    ]
    print("| At 1024² | Measured | Target |\n| --- | --- | --- |")
    for name, value, target in rows:
        print(f"| {name} | {value:.2f} | {target} |")
    print(
        f"\ntw.erode on a 256² island: {whole['pipes']:.1f} s, or {whole['drops']:.1f} s by drops"
    )
    return 0 if all(value >= target for _, value, target in rows) else 1


if __name__ == "__main__":
    sys.exit(main())

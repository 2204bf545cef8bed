"""The view's frame rates at 960 × 540, and its memory over many frames and many views.

    PYTHONPATH=tests python -m benchmarks.view

THALWEG_VIEW_BASELINE may name the water_view.py prototype, which draws every cell of the ground
and the water in every frame; it is then timed on the same scene in the same run.
"""

import argparse
import importlib.util
import os
import statistics
import sys
from pathlib import Path
from time import perf_counter

import numpy as np
from vtkmodules.vtkFiltersSources import vtkConeSource, vtkCubeSource, vtkSphereSource

import thalweg as tw
from support.view_memory import growth_over_frames, growth_over_views

SIZE = (960, 540)
_BESIDE_THE_CHECKOUT = Path(__file__).parents[3] / "shared/spikes/water_view.py"


def rate(frame, between=lambda: None, frames=30):
    """Frames a second, from the median time of `frame`."""
    times = []
    for _ in range(frames + 2):
        between()
        began = perf_counter()
        frame()
        times.append(perf_counter() - began)
    return 1 / statistics.median(times[2:])


def valley(cells):
    """A 400 m valley with a lake, a swell, a whirl and three solids, seen from near the water."""
    y, x = np.mgrid[-1 : 1 : cells * 1j, -1 : 1 : cells * 1j]
    bed = 46 * (1 - np.exp(-((1.25 * x**2 + 0.9 * (y + 0.2) ** 2) ** 2) * 1.6)) - 7
    random = np.random.default_rng(3)
    for k in 3 * 1.17 ** np.arange(24):
        angle, shift = random.uniform(0, 2 * np.pi, 2)
        bed += (bed + 16) * 0.45 / k * np.sin(k * (x * np.cos(angle) + y * np.sin(angle)) + shift)
    bed += 15 * np.exp(-((x - 0.2) ** 2 + (y + 0.1) ** 2) * 110)
    level, whirl = 0.04 * np.sin(40 * np.hypot(x, y + 0.2)), np.array([-4 * (y + 0.2), 4 * x])
    sim = tw.ShallowWater(tw.Terrain(bed, 400 / cells), level=level, velocity=whirl)
    view = sim.view(SIZE)
    ball = vtkSphereSource(radius=6, theta_resolution=32, phi_resolution=32)
    view.add_mesh(ball, "red", (172, 130, 2))
    view.add_mesh(vtkCubeSource(x_length=7, y_length=7, z_length=34), "white", (192, 175, 8))
    cone = vtkConeSource(radius=6, height=22, direction=(0, 0, 1), resolution=32)
    view.add_mesh(cone, "orange", (214, 128, 5))
    view.camera.target, view.camera.position = (198, 160, 0), (180, 62, 24)
    view.camera.field_of_view = 42
    return sim, view


def valley_rates(cells):
    """With the camera still, and turning. Each frame reads a new state; the step is not timed."""
    sim, view = valley(cells)

    def turning():
        view.camera.azimuth += 1
        view._refresh()
        view._picture(SIZE, antialias=False, draft=True)

    with view:
        return rate(lambda: view.image(antialias=False), sim.step), rate(turning, sim.step)


def basin_rate(mode):
    """A 72 × 72 basin in play, as a window runs it: the solver is included."""
    y, x = np.mgrid[-1:1:72j, -1:1:72j]
    terrain = tw.Terrain(0.3 * np.exp(-8 * ((x - 0.3) ** 2 + y**2)), cell_size=10 / 72)
    sim = tw.ShallowWater(terrain, level=0.8 + 0.5 * np.exp(-30 * ((x + 0.4) ** 2 + y**2)))
    with sim.view(SIZE, mode=mode) as view:
        controls = view._controls()
        controls.set_playing(True)
        return rate(lambda: (controls.advance(), view._picture(SIZE, antialias=False)))


def storm_rate():
    """Thousands of streams a cell wide, which need the most triangles."""
    sim = tw.examples.storm()
    sim.run(until=3000)
    with sim.view(SIZE) as view:
        return rate(lambda: view.image(antialias=False), sim.step)


def baseline_rate():
    path = Path(os.environ.get("THALWEG_VIEW_BASELINE", _BESIDE_THE_CHECKOUT))
    if not path.is_file():
        print("No comparison with the prototype: THALWEG_VIEW_BASELINE does not name it.")
        return None
    spec = importlib.util.spec_from_file_location("water_view", path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    view, advance = module.demo(512, SIZE)

    def frame():
        advance(perf_counter() % 100)
        view.window.Render()
        view.window.WaitForCompletion()

    frames_a_second = rate(frame, frames=12)
    view.window.Finalize()
    return frames_a_second


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--speed-only", action="store_true", help="skip the memory checks")
    options = parser.parse_args()
    baseline, small, large = baseline_rate(), valley_rates(512), valley_rates(2048)
    basin, volume = basin_rate("surface"), basin_rate("volume")
    storm = storm_rate()
    print(f"{'frames a second':28}{'still':>8}{'turning':>9}")
    print(f"{'valley, 512²':28}{small[0]:8.1f}{small[1]:9.1f}")
    print(f"{'valley, 2048²':28}{large[0]:8.1f}{large[1]:9.1f}")
    print(f"{'basin, 72², with solver':28}{basin:8.1f}")
    print(f"{'the same as a volume':28}{volume:8.1f}")
    print(f"{'storm, 403 × 344':28}{storm:8.1f}")
    ratios = [("2048² over 512²", np.divide(large, small), 0.5)]
    if baseline:
        print(f"{'prototype, 512²':28}{baseline:8.1f}")
        ratios.append(("512² over the prototype", np.divide(small, baseline), 4))
    for name, (still, turning), goal in ratios:
        print(f"{name:28}{still:8.2f}{turning:9.2f}   (goal: {goal} with the camera still)")
    if not options.speed_only:
        print(f"Memory grew by {growth_over_frames(1000) / 1e6:.1f} MB over 1,000 frames")
        print(f"and by {growth_over_views(100) / 1e6:.1f} MB over 100 views opened and closed.")
    return int(any(ratio[0] < goal for _, ratio, goal in ratios))


if __name__ == "__main__":
    sys.exit(main())

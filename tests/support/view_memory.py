"""How much memory the view keeps, in bytes, beyond what it needs once warm."""

import ctypes
import gc
import os
from pathlib import Path

from vtkmodules.vtkFiltersSources import vtkSphereSource

import thalweg as tw

SIZE = (480, 270)


def resident():
    gc.collect()
    ctypes.CDLL(None).malloc_trim(0)
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")


def growth(action, times, warm_up):
    for count in range(warm_up):
        action(count)
    before = resident()
    for count in range(times):
        action(count)
    return resident() - before


def growth_over_frames(frames):
    sim = tw.examples.radial_dam_break(72)
    with sim.view(SIZE) as view:
        ball = view.add_mesh(vtkSphereSource(radius=3), position=(0, 0, 1))

        def frame(count):
            sim.step()
            view.camera.azimuth += 7
            ball.position = (count % 40 - 20, 0, 1)
            # At one size: after a resize, memory rises and falls (docs/view.md) and hides a leak.
            view.image(antialias=False)

        return growth(frame, frames, warm_up=100)


def growth_over_views(views):
    sim = tw.examples.radial_dam_break(72)

    def open_and_close(count):
        with sim.view(SIZE, mode=("surface", "volume")[count % 2]) as view:
            view.image()

    return growth(open_and_close, views, warm_up=100)

"""The gallery's pictures of voxels, which gallery.py draws."""

import numpy as np

import thalweg as tw

LARGE, SMALL = (1024, 576), (800, 450)


def cave(size=LARGE, mode="surface"):
    sim = tw.examples.cave_waterfall()
    sim.run(until=600)
    view = sim.view(size, tw.WaterStyle(sun=(205, 42)), mode, cutaway=np.s_[:, :20])
    view.camera.target, view.camera.position = (41, 30, 19.3), (16, -66, 47)
    return view


def u_bends():
    """The classic rule on the left and pressure on the right, joined to be drawn together."""
    sims = [tw.examples.u_bend(rule=rule) for rule in ("classic", "pressure")]
    for sim in sims:
        sim.run(until=2000)
    gap = np.zeros((*sims[0].shape[:2], 5), np.uint8)
    solid, fill = (
        np.concatenate([getattr(sims[0], name), gap, getattr(sims[1], name)], axis=2)
        for name in ("solid", "fill")
    )
    view = tw.VoxelWater(solid, fill=fill).view(SMALL, tw.WaterStyle(sun=(200, 35)))
    view.camera.target, view.camera.position = (22.5, 2, 10.6), (15, -52, 26)
    return view


def lava():
    sim = tw.examples.lava_shore()
    sim.run(until=700)
    view = sim.view(LARGE, tw.WaterStyle(sun=(262, 20)))
    view.camera.target, view.camera.position = (49, 43, 12.5), (85, -20, 39)
    return view


PICTURES = {
    "voxel-cave": cave,
    "voxel-u-bends": u_bends,
    "voxel-lava": lava,
    "voxel-volume": lambda: cave(SMALL, "volume"),
}

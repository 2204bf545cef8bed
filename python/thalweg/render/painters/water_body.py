"""Draws the water as a volume over the ground."""

import numpy as np

from thalweg import _core
from thalweg.render.camera import Lens
from thalweg.render.gl.gpu import Gpu
from thalweg.render.painters.ground import Ground
from thalweg.render.painters.scenery import Scenery
from thalweg.render.painters.volume import Slices, Voxels

_MOST_COLUMNS, _LAYERS = 192, 48
#: A frame costs the box's volume times the slices in a scene unit, so a small box gets more.
_SAMPLED_VOLUME = 10


class BodyPainter:
    def __init__(self, gpu: Gpu, scenery: Scenery) -> None:
        self._scenery = scenery
        self._ground, self._slices = Ground(gpu, scenery), Slices(gpu)
        #: The box only grows, so that its layers do not swim from frame to frame.
        self._heights = (np.inf, -np.inf)

    def paint(self, lens: Lens, draft: bool) -> None:
        behind = self._ground.picture(lens, draft, lens.uniforms | self._scenery.uniforms, None)
        if self._scenery.wet.any():
            self._slices.draw(self._voxels(), behind, lens, draft)
        else:
            behind.copy_out()

    def _voxels(self) -> Voxels:
        scenery, style, wet = self._scenery, self._scenery.style, self._scenery.wet
        low, high = float(scenery.bed[wet].min()), float(scenery.level[wet].max())
        if low < self._heights[0] or high > self._heights[1]:
            self._heights = low, high + 0.08 * (high - low) + 1e-5
        bottom, top = self._heights
        thin = tuple(slice(None, None, -(-cells // _MOST_COLUMNS)) for cells in wet.shape)
        bed, level = scenery.bed[thin], np.where(wet, scenery.level, scenery.bed)[thin]
        depth = scenery.typical_depth * scenery.rise
        deep = np.array(style.color)
        shallow = 1 - (1 - deep) ** 2.2 * 0.9
        settings = _core.WaterBodySettings(
            _LAYERS, bottom, top, shallow, deep, depth / 2, scenery.sun
        )
        spacing = np.divide(scenery.size, bed.shape[::-1])
        values = _core.water_body(level, spacing, bed, settings).reshape(_LAYERS, *bed.shape, 4)
        density = 1.2 / depth if style.density is None else style.density / scenery.rise
        box = np.array([[0, 0, bottom], [*scenery.size, top]])
        samples = np.clip(_SAMPLED_VOLUME / np.prod(box[1] - box[0]), 64, 384)
        return Voxels(values, None, density, box, int(samples))

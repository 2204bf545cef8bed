"""The colour of what the water carries."""

import numpy as np

from thalweg.render.gl.gpu import Gpu, Texture
from thalweg.render.painters.scenery import Scenery


class Tint:
    def __init__(self, gpu: Gpu, scenery: Scenery) -> None:
        self._scenery = scenery
        self._textures = {"tintMap": Texture(gpu), "wetMap": Texture(gpu)}

    def update(self) -> dict[str, Texture]:
        """The textures of water_tint.glsl, or none if the water is clear."""
        tint, wet = self._scenery.snapshot.tint, self._scenery.wet
        if tint is None:
            return {}
        strength = np.where(wet, tint[..., 3], 0)
        weighted = np.nan_to_num(tint * strength[..., None], copy=False)
        weighted[..., 3] = strength
        self._textures["tintMap"].upload(weighted)
        self._textures["wetMap"].upload(wet.astype(np.float32))
        return self._textures

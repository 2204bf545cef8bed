"""Draws the water's surface over the ground."""

from typing import Any

import numpy as np

from thalweg import _core
from thalweg.render.camera import Lens
from thalweg.render.gl.gpu import (
    BLEND,
    DEPTH_TEST,
    POINT_SIZE,
    Gpu,
    Shape,
    Target,
    Texture,
    Uniforms,
)
from thalweg.render.painters import patterns
from thalweg.render.painters.field_colors import FieldColors
from thalweg.render.painters.ground import Ground, viewpoint
from thalweg.render.painters.mirror import Mirror
from thalweg.render.painters.scenery import FLOW_PACE, Scenery
from thalweg.render.painters.tint import Tint

#: The error allowed in the mesh, in pixels, and the triangles that it may take in each megapixel.
_TOLERANCE, _TRIANGLES = 0.8, 90_000
#: The length of the broader ripples, in scene units.
_RIPPLE_SIZE = 0.011
#: The scrolling of the broad and the fine ripples, in tiles a second.
_DRIFT = np.array([0.024, 0.018, -0.055, 0.04])
_DOME_SIZE = (384, 384)
#: A coarse grid throws several drops from a cell, as if it had this many cells.
_SPLASH_CELLS = 150_000


class SurfacePainter:
    _ground_kind: type[Ground] = Ground

    def __init__(self, gpu: Gpu, scenery: Scenery) -> None:
        self._gpu, self._scenery, style = gpu, scenery, scenery.style
        self._ground = self._ground_kind(gpu, scenery)
        has_mirror = style.mirror and style.reflection
        self._mirror = Mirror(gpu, scenery, self._ground) if has_mirror else None
        self._field = None if style.field is None else FieldColors(gpu, scenery)
        self._tint = Tint(gpu, scenery)
        self._top = Shape(gpu, "water.vert", "water.frag")
        self._walls = Shape(gpu, "water.vert", "water_wall.frag")
        self._drops = Shape(gpu, "splash.vert", "splash.frag")
        self._spray = Shape(gpu, "spray.vert", "splash.frag")
        self._dome = Target(gpu)
        self._painted_for = 0.0
        self._textures = {
            "shapeMap": Texture(gpu),
            "flowMap": Texture(gpu),
            "paintedMap": Texture(gpu),
            "trailMap": Texture(gpu),
            "skyMap": self._dome.color,
            "rippleMap": Texture(gpu, tiled=True).upload(patterns.ripples()),
            "foamMap": Texture(gpu, tiled=True).upload(patterns.foam()),
            "pixelMap": Texture(gpu, tiled=True, smooth=False).upload(patterns.pixel_art()),
        }

    def paint(self, lens: Lens, draft: bool) -> None:
        scenery, field = self._scenery, self._field
        uniforms = lens.uniforms | scenery.uniforms | (field.update() if field else {})
        if self._dome.size != _DOME_SIZE:
            with self._dome.drawing(_DOME_SIZE):
                self._ground.draw_dome(uniforms)
        field_key = field.limits if field and field.is_on_ground else None
        behind = self._ground.picture(lens, draft, uniforms, field_key)
        if self._mirror:
            self._mirror.update(lens, draft, uniforms)
            if self._mirror.level is not None:
                uniforms["mirrorMap"] = self._mirror.target.color
                uniforms["mirrorLevel"] = self._mirror.level
        self._upload_maps()
        behind.copy_out()
        uniforms |= {"sceneColor": behind.color, "sceneDepth": behind.depth} | self._tint.update()
        self._draw_water(lens, uniforms | self._ground.textures | self._textures | self._look())
        if field and scenery.style.legend:
            field.draw_legend(lens)

    def _upload_maps(self) -> None:
        scenery, painted = self._scenery, self._scenery.style.flow_map
        self._textures["shapeMap"].upload(scenery.shape)
        self._textures["flowMap"].upload(scenery.flow)
        if not scenery.trails.is_blank:
            self._textures["trailMap"].upload(scenery.trails.texture())
        if painted is not None and self._painted_for != scenery.half_speed:
            self._painted_for = scenery.half_speed
            self._textures["paintedMap"].upload(_flow_texture(painted, scenery))

    def _draw_water(self, lens: Lens, uniforms: dict[str, Any]) -> None:
        scenery, style = self._scenery, self._scenery.style
        megapixels = max(lens.size[0] * lens.size[1] / 1e6, 0.5)
        seen = viewpoint(lens, _TOLERANCE, int(_TRIANGLES * megapixels))
        top, walls, slack = _core.triangulate(
            scenery.level, scenery.spacing, scenery.cover, seen, scenery.base
        )
        uniforms["slack"] = min(slack + self._ground.slack, 0.02)
        defines = self._defines(uniforms)
        self._top.set_mesh(*top).draw(uniforms, defines)
        if style.sides:
            self._walls.set_mesh(*walls).draw(uniforms, defines)
        if style.splashes:
            count = int(np.clip(_SPLASH_CELLS // scenery.bed.size, 1, 64))
            drops = np.repeat(scenery.splashes * (1, 1, 0.99), count, axis=0)
            drops[:, 2] += np.arange(len(drops)) % count
            for shape, points in ((self._drops, drops), (self._spray, scenery.bodies.drops())):
                shape.set_mesh(points, np.arange(len(points))[:, None])
                shape.draw(uniforms, enable=(DEPTH_TEST, BLEND, POINT_SIZE), write_depth=False)

    def _defines(self, uniforms: Uniforms) -> list[str]:
        style = self._scenery.style
        switches = {
            "CARRYING": "tintMap" in uniforms,
            "CEL": style.cel_shading,
            "FIELD": self._field and not self._field.is_on_ground,
            "FOAM": style.foam,
            "FRESNEL": style.fresnel,
            "MIRROR": "mirrorMap" in uniforms,
            "PAINTED": style.flow_map is not None,
            "PIXEL_ART": style.pixel_art,
            "REFLECTION": style.reflection,
            "REFRACTION": style.refraction,
            "RIPPLES": style.ripples or style.caustics,
            "SHORE_BANDS": style.shore_bands,
            "TINTED": style.reflection_tint,
            "TRAILS": not self._scenery.trails.is_blank,
        }
        return [name for name, is_on in switches.items() if is_on]

    def _look(self) -> dict[str, Any]:
        scenery, style = self._scenery, self._scenery.style
        # Water absorbs the colours that it does not show.
        absorption = -np.log(np.clip(style.color, 0.02, 0.98))
        density = 1.5 / scenery.typical_depth if style.density is None else style.density
        ripple = style.ripple_size / scenery.space.extent if style.ripple_size else _RIPPLE_SIZE
        strengths = ("reflection", "distortion", "ripples", "waves", "glints", "caustics", "foam")
        return {name: getattr(style, name) for name in (*strengths, "splashes")} | {
            "waterColor": np.square(style.color),
            "absorption": absorption / absorption.mean(),
            "density": density / scenery.rise,
            "reflectionTint": np.square(style.reflection_tint or (1, 1, 1)),
            "film": scenery.film * scenery.rise,
            "foamDepth": max(0.08 * scenery.typical_depth - 2 * scenery.film, 1e-9) * scenery.rise,
            "stain": 12 * scenery.film * scenery.rise,
            "rippleSize": ripple * patterns.RIPPLES_A_TILE,
            "drift": (_DRIFT * scenery.clock) % 2,
            "flowPace": FLOW_PACE,
            "following": style.flow,
            "shoreBands": style.shore_bands,
            "pixelArt": style.pixel_art,
            "cellSize": scenery.spacing,
        }


def _flow_texture(painted: Any, scenery: Scenery) -> patterns.Bytes:
    """A flow map, packed as the core packs the model's velocity."""
    if painted.dtype == np.uint8:
        return np.asarray(np.pad(painted, [(0, 0), (0, 0), (0, 1)]))
    u, v, *mask = map(scenery.source.thinned, painted)
    share = 127 / 255 / (np.hypot(u, v) + scenery.half_speed)
    foam = mask[0] if mask else np.zeros_like(u)
    return patterns.as_bytes(128 / 255 + u * share, 128 / 255 + v * share, foam, foam)

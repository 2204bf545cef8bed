"""Keeps the module paths of earlier releases, which pickles and programs name."""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_loader
from types import ModuleType
from typing import Any

#: The modules that kept their names, by the folder of their old package that they went into.
_INTO = {
    "models.erosion": "erode vegetation",
    "models.placing": "placement",
    "models.recording": "strip_checkpoints strip_writer",
    "models.shallow_water": "bodies gauges maxima tracers",
    "render.gl": "canvas context gpu",
    "render.painters": "bodies field_colors ground meshes mirror patterns scenery tint trails "
    "volume water water_body",
    "render.sources": "dyes file_source scales soil",
    "render.ui": "controls film time_slider widget window",
}
MOVED = {
    "cli.scene_file": "scene_file.reader",
    "cli.scene_things": "scene_file.things",
    "cli.scene_toml": "scene_file.document",
    "cli.scene_values": "scene_file.values",
    "example_river": "examples.river_scene",
    "models.droplet_erosion": "models.erosion.droplets",
    "models.erosion_frames": "models.erosion.frames",
    "models.laden_frame": "models.shallow_water.frame",
    "models.pipe_erosion": "models.erosion.pipes",
    "models.voxel_frame": "models.voxels.frame",
    "models.voxel_inputs": "models.voxels.inputs",
    "models.voxel_space": "models.voxels.space",
    "models.voxel_water": "models.voxels.model",
    "scene.terrain_strip": "scene.terrain",
    "voxel_examples": "examples.voxels",
} | {
    f"{folder.partition('.')[0]}.{name}": f"{folder}.{name}"
    for folder, names in _INTO.items()
    for name in names.split()
}
MOVED |= {
    f"models.place_{name}": f"models.placing.{name}"
    for name in ("bodies", "boundaries", "clouds", "forcing", "gauges", "tracers")
}


class MovedModules:
    """The last of `sys.meta_path`, so it is asked only for what no file provides."""

    def find_spec(self: Any, name: str, path: object, target: object = None) -> ModuleSpec | None:
        package, _, old = name.partition(".")
        return spec_from_loader(name, self) if package == "thalweg" and old in MOVED else None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        old = module.__name__
        sys.modules[old] = import_module(f"thalweg.{MOVED[old.partition('.')[2]]}")


sys.meta_path.append(MovedModules())

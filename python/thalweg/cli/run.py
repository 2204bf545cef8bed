"""`thalweg run`: a scene file, from start to end."""

import argparse
from pathlib import Path
from typing import Any

from thalweg.cli.figures import save_figures
from thalweg.cli.launch import on_all_ranks
from thalweg.cli.report import (
    add_device_option,
    add_threads_option,
    run_and_report,
    save_picture,
)
from thalweg.drivers import device_named
from thalweg.scene_file.reader import read_scene


def register(commands: Any) -> None:
    parser = commands.add_parser("run", help="run a scene file")
    parser.add_argument("scene", type=Path, metavar="SCENE.toml")
    parser.add_argument(
        "--output", type=Path, metavar="FOLDER", help="for the results; by default, the scene's"
    )
    parser.add_argument("--overwrite", action="store_true", help="replace earlier results")
    add_threads_option(parser)
    add_device_option(parser)
    parser.set_defaults(execute=execute)


@on_all_ranks
def execute(options: argparse.Namespace, comm: Any) -> None:
    device = None if options.device is None else device_named(options.device)
    scene = read_scene(options.scene, options.threads, comm, device)
    folder = options.output or options.scene.parent
    run_file = folder / scene.output
    exports = {what: folder / name for what, name in scene.exports.items()}
    taken = set(scene.inputs)
    for path in (run_file, *exports.values()):
        if path.resolve() in taken:
            raise ValueError(f"{path} is already an input or an output of this scene; rename it")
        taken.add(path.resolve())
        if path.exists() and not options.overwrite:
            raise FileExistsError(
                f"{path} exists; pass --overwrite, or --output with another folder"
            )
        path.parent.mkdir(parents=True, exist_ok=True)
    sim = scene.model
    run_and_report(sim, run_file, until=scene.until, every=scene.every, overwrite=options.overwrite)
    for what, path in exports.items():
        if what == "picture":
            if whole := (sim if comm is None else sim.gather()):
                save_picture(whole, path, "max_depth" if sim._maxima else None)
            continue
        if what in ("gauges", "structures", "tracks"):
            if sim._ranks.is_first:
                getattr(sim, what).to_csv(path)
        else:
            sim.terrain.write(path, sim._named_fields()[what].read())
        print(f"Wrote {path}")
    if scene.figures:
        save_figures(sim, run_file, scene.figures, taken, overwrite=options.overwrite)

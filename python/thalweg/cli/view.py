"""`thalweg view`: replays a run file."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from thalweg.render.file_source import FileSource
    from thalweg.render.water_view import WaterView

#: A replay shows about this many of the file's frames a second, and lasts 5 s or more.
_FRAMES_A_SECOND, _SHORTEST = 15, 5
_FILMS = (".mp4", ".gif")


def register(commands: Any) -> None:
    parser = commands.add_parser("view", help="replay a run file in 3-D, with a time slider")
    parser.add_argument("file", type=Path, metavar="FILE", help="a run file")
    parser.add_argument("--style", choices=("realistic", "toon", "scientific"))
    parser.add_argument("--field", help="colour the water by this field, such as speed")
    parser.add_argument("--mode", choices=("surface", "volume"), default="surface")
    parser.add_argument("--exaggeration", type=float, help="the factor on all heights")
    parser.add_argument("--size", type=int, nargs=2, default=(1280, 720), metavar=("W", "H"))
    parser.add_argument(
        "--time", type=float, help="in seconds; by default the start, or the end for a picture"
    )
    parser.add_argument(
        "--output", type=Path, help="write a .png, .jpg, .mp4 or .gif, and open no window"
    )
    parser.set_defaults(execute=execute)


def execute(options: argparse.Namespace) -> None:
    from thalweg.render.arguments import between
    from thalweg.render.file_source import FileSource
    from thalweg.render.style import as_style

    source = FileSource(options.file)
    if options.time is not None:
        between("--time", options.time, *source.span)
    style = as_style(options.style or ("scientific" if options.field else "realistic"))
    style = style.replace(field=options.field or style.field, exaggeration=options.exaggeration)
    with _replay(source, options.size, style, options.mode) as view:
        is_picture = options.output and options.output.suffix.lower() not in _FILMS
        source.seek(source.span[bool(is_picture)] if options.time is None else options.time)
        if is_picture:
            view.save(options.output)
        elif options.output:
            _film(view, source, options.output)
        else:
            view.show()
    if options.output:
        print(f"Wrote {options.output}")


def _replay(source: "FileSource", size: Any, style: Any, mode: str) -> "WaterView":
    from thalweg.render.water_view import WaterView

    view = WaterView(source, size, style, mode, detail=None)
    first, last = source.span
    view.speed = (last - first or 1) / max(len(source.file.times) / _FRAMES_A_SECOND, _SHORTEST)
    return view


def _film(view: "WaterView", source: "FileSource", path: Path) -> None:
    gaps = np.diff(source.file.times)
    every = float(np.median(gaps)) if gaps.size else 1.0
    view.record(path, source.span[1], every, _FRAMES_A_SECOND)


def save_views(run_file: Path) -> None:
    """Writes a picture of the run's end, and a film of all of it, beside the run file."""
    from importlib.util import find_spec

    from thalweg.render.file_source import FileSource

    picture = run_file.with_name(f"{run_file.stem}-view.png")
    film = picture.with_suffix(".mp4" if find_spec("av") else ".gif")
    source = FileSource(run_file)
    with _replay(source, (960, 540), "realistic", "surface") as view:
        view.camera.distance *= 0.8
        _film(view, source, film)
        view.save(picture)
    print(f"Wrote {picture} and {film}; `thalweg view {run_file}` replays it in a window")

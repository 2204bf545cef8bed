"""`thalweg view`: replays a run file."""

import argparse
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from thalweg.render.sources.file_source import FileSource
    from thalweg.render.voxels.sources import VoxelFileSource
    from thalweg.render.water_view import WaterView

    Replay = FileSource | VoxelFileSource

#: A replay shows about this many of the file's frames a second, and lasts 5 s or more.
_FRAMES_A_SECOND, _SHORTEST = 15, 5
_FILMS = (".mp4", ".gif")


def _slices(text: str) -> tuple[slice, ...]:
    parts = [part.split(":") for part in text.split(",")]
    with suppress(ValueError):
        if all(len(ends) in (2, 3) for ends in parts):
            return tuple(slice(*(int(e) if e.strip() else None for e in ends)) for ends in parts)
    raise argparse.ArgumentTypeError(f"{text!r} is not slices for z, y and x, such as :,0:20,:")


def _open(path: Path) -> "Replay":
    from thalweg.io.run_frames import RunFrames
    from thalweg.render.sources.file_source import FileSource
    from thalweg.render.voxels.sources import VoxelFileSource

    file = RunFrames(path)
    return VoxelFileSource(file) if len(file.shape) == 3 else FileSource(path)


def register(commands: Any) -> None:
    parser = commands.add_parser("view", help="replay a run file in 3-D, with a time slider")
    parser.add_argument("file", type=Path, metavar="FILE", help="a run file")
    parser.add_argument("--style", choices=("realistic", "toon", "scientific"))
    parser.add_argument("--field", help="colour the water by this field, such as speed")
    parser.add_argument("--mode", choices=("surface", "volume"), default="surface")
    parser.add_argument("--exaggeration", type=float, help="the factor on all heights")
    parser.add_argument(
        "--cutaway", type=_slices, metavar="Z,Y,X", help="voxels to leave out, such as :,0:20,:"
    )
    parser.add_argument("--size", type=int, nargs=2, default=(1280, 720), metavar=("W", "H"))
    parser.add_argument(
        "--time",
        type=float,
        help="in seconds or ticks; by default the start, or the end for a picture",
    )
    parser.add_argument(
        "--output", type=Path, help="write a .png, .jpg, .mp4 or .gif, and open no window"
    )
    parser.set_defaults(execute=execute)


def execute(options: argparse.Namespace) -> None:
    from thalweg.render.arguments import between
    from thalweg.render.style import as_style

    source = _open(options.file)
    if options.time is not None:
        between("--time", options.time, *source.span)
    style = as_style(options.style or ("scientific" if options.field else "realistic"))
    style = style.replace(field=options.field or style.field, exaggeration=options.exaggeration)
    with _replay(source, options.size, style, options.mode, options.cutaway) as view:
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


def _replay(source: "Replay", size: Any, style: Any, mode: str, cutaway: Any = None) -> "WaterView":
    from thalweg.render.voxels.sources import VoxelFileSource
    from thalweg.render.voxels.view import VoxelView
    from thalweg.render.water_view import WaterView

    view: WaterView
    if isinstance(source, VoxelFileSource):
        view = VoxelView(source, size, style, mode, cutaway)
    elif cutaway is None:
        view = WaterView(source, size, style, mode, detail=None)
    else:
        raise ValueError(f"--cutaway is for voxels, and {source.file.path} has none")
    first, last = source.span
    view.speed = (last - first or 1) / max(len(source.file.times) / _FRAMES_A_SECOND, _SHORTEST)
    return view


def _film(view: "WaterView", source: "Replay", path: Path) -> None:
    gaps = np.diff(source.file.times)
    every = float(np.median(gaps)) if gaps.size else 1.0
    view.record(path, source.span[1], every, _FRAMES_A_SECOND)


def save_views(run_file: Path) -> None:
    """Writes a picture of the run's end, and a film of all of it, beside the run file."""
    from importlib.util import find_spec

    from thalweg.render.sources.file_source import FileSource

    picture = run_file.with_name(f"{run_file.stem}-view.png")
    film = picture.with_suffix(".mp4" if find_spec("av") else ".gif")
    source = FileSource(run_file)
    with _replay(source, (960, 540), "realistic", "surface") as view:
        view.camera.distance *= 0.8
        _film(view, source, film)
        view.save(picture)
    print(f"Wrote {picture} and {film}; `thalweg view {run_file}` replays it in a window")

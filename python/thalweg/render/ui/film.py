"""Writes pictures to an MP4 or a GIF."""

import uuid
from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from thalweg import checks
from thalweg.checks import Doubles
from thalweg.io.paths import PathLike, require_folder_for

#: A GIF counts time in hundredths of a second, and players slow down any frame under two.
_FASTEST_GIF = 50
SAMPLE_RATE = 44100
#: FFmpeg's numbers for BT.709's matrix, primaries and transfer, and for the range from 16 to 235.
_BT709 = _LIMITED_RANGE = 1

#: Gives the samples, from −1 to 1, that go with the latest picture.
Sound = Callable[[], Doubles]


def film_path(path: PathLike, fps: float) -> Path:
    """Refuses, before the model has moved, a film that could not be written."""
    path = require_folder_for(path)
    if path.suffix.lower() not in (".mp4", ".gif"):
        raise ValueError(f"path must end in .mp4 or .gif, not {path.name!r}")
    if path.suffix.lower() == ".mp4":
        checks.optional_module("av", "video")
    elif fps > _FASTEST_GIF:
        raise ValueError(f"fps must be {_FASTEST_GIF} or less in a GIF, not {fps:g}; use an .mp4")
    return path


def write_film(
    path: Path, pictures: Iterator[Image.Image], fps: float, sound: Sound | None = None
) -> None:
    """If the pictures end in an error or in Ctrl-C, the film keeps those before it.

    A GIF has no sound.
    """
    failures: list[BaseException] = []

    def until_failure() -> Iterator[Image.Image]:
        yield next(pictures)
        try:
            yield from pictures
        except (Exception, KeyboardInterrupt) as failure:
            failures.append(failure)

    draft = path.with_name(f".{uuid.uuid4().hex}{path.suffix}")
    try:
        draft.touch()
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    try:
        if path.suffix.lower() == ".mp4":
            _write_mp4(draft, until_failure(), fps, sound)
        else:
            _write_gif(draft, until_failure(), fps)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    if failures:
        raise failures[0]


def _write_mp4(
    path: Path, pictures: Iterator[Image.Image], fps: float, sound: Sound | None
) -> None:
    av = checks.optional_module("av", "video")
    with av.open(str(path), "w", options={"movflags": "faststart"}) as file:
        rate = Fraction(fps).limit_denominator(1001)
        stream = file.add_stream("h264", rate, {"crf": "19", "preset": "veryfast"})
        stream.pix_fmt = "yuv420p"
        # A player guesses the colours of a film with no tags from its size.
        codec = stream.codec_context
        codec.colorspace = codec.color_primaries = codec.color_trc = _BT709
        codec.color_range = _LIMITED_RANGE
        track: Any = file.add_stream("aac", SAMPLE_RATE, layout="mono") if sound else None
        played = 0
        for index, picture in enumerate(pictures):
            if index == 0:
                # H.264 needs even sides.
                stream.width, stream.height = (side - side % 2 for side in picture.size)
            even = picture.crop((0, 0, stream.width, stream.height))
            frame = av.VideoFrame.from_image(even).reformat(
                format=stream.pix_fmt, dst_colorspace="ITU709", dst_color_range="MPEG"
            )
            file.mux(stream.encode(frame))
            if sound:
                samples = sound().astype(np.float32)
                audio = av.AudioFrame.from_ndarray(samples[None], format="fltp", layout="mono")
                audio.sample_rate, audio.pts = SAMPLE_RATE, played
                played += len(samples)
                file.mux(track.encode(audio))
        file.mux(stream.encode())
        if sound:
            file.mux(track.encode())


def _write_gif(path: Path, pictures: Iterator[Image.Image], fps: float) -> None:
    first, *rest = (
        picture.quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=1) for picture in pictures
    )
    ends = [10 * round(100 * count / fps) for count in range(len(rest) + 2)]
    durations = [end - start for start, end in pairwise(ends)]
    first.save(path, save_all=True, append_images=rest, duration=durations, loop=0)

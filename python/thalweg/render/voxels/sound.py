"""Synthesises the sound of splashes.

A splash is a short hiss and the ring of a trapped bubble: a damped sine whose pitch rises as the
bubble nears the surface. A larger splash traps a larger bubble, which is louder and lower.
"""

from functools import cache

import numpy as np

from thalweg.checks import Doubles
from thalweg.models.voxels.frame import FULL, Splashes
from thalweg.render.ui.film import SAMPLE_RATE
from thalweg.scene.voxels import LAVA

_PITCHES = 8
_LENGTH = SAMPLE_RATE // 5
#: The loudness of the largest splash alone. The sum of many is bent to stay under 1.
_LOUDNESS = 0.22
#: In Hz, for the smallest splash and the largest: of water, and of lava.
_PITCH_RANGES = (1700, 420), (260, 90)


@cache
def _voices() -> Doubles:
    """A row for each pitch of water, and then for each of lava."""
    time = np.arange(_LENGTH) / SAMPLE_RATE
    pitch = np.concatenate([np.geomspace(*ends, _PITCHES) for ends in _PITCH_RANGES])[:, None]
    lifetime = np.minimum(14 / pitch, 0.035)
    ring = np.sin(2 * np.pi * pitch * time * (1 + 0.1 * time / lifetime)) * np.exp(-time / lifetime)
    hiss = np.random.default_rng(0).normal(size=ring.shape) * np.exp(-time / 0.012)
    attack = np.minimum(time / 0.001, 1)
    return np.asarray(attack * (0.7 * ring + np.minimum(pitch / 4000, 0.15) * hiss))


class SplashSound:
    """Turns the splashes behind each frame of a film into that frame's samples."""

    def __init__(self, fps: float) -> None:
        self._fps, self._frames = fps, 0
        self._random = np.random.default_rng(0)
        #: What is still ringing from earlier frames.
        self._tail = np.zeros(_LENGTH)

    def next_frame(self, ticks: list[Splashes]) -> Doubles:
        first, last = (round(SAMPLE_RATE * (self._frames + n) / self._fps) for n in (0, 1))
        self._frames += 1
        count, voices = last - first, _voices()
        strikes = np.zeros((len(voices), count))
        for tick, splashes in enumerate(ticks):
            size, chance = splashes.amount / FULL, self._random.random((3, len(splashes)))
            pitch = (_PITCHES * (0.7 * size + 0.3 * chance[0])).astype(int)
            moment = (count * (tick + chance[1]) / len(ticks)).astype(int)
            # With signs at random, many splashes add up as noise does, and not as one long push.
            strength = np.copysign(_LOUDNESS * size, chance[2] - 0.5)
            np.add.at(strikes, (pitch + _PITCHES * (splashes.liquid == LAVA), moment), strength)
        length = count + _LENGTH
        sound = np.zeros(length)
        if strikes.any():
            padded = 1 << length.bit_length()
            spectrum = np.fft.rfft(strikes, padded) * np.fft.rfft(voices, padded)
            sound = np.fft.irfft(spectrum.sum(axis=0))[:length]
        sound[:_LENGTH] += self._tail
        self._tail = sound[count:]
        return np.asarray(0.9 * sound[:count] / np.sqrt(1 + sound[:count] ** 2))

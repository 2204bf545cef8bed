"""Made-up landscapes, from noise with the spectrum of real ground.

Drops part ways over a height's last bit, so nothing here may round by the processor, as NumPy's
powers, hyperbolic functions and FFT do.
"""

import numpy as np

from thalweg._core import Portable
from thalweg.checks import Doubles

#: Heights go as wavelength^(this − 1) in 2-D; 2 would be equally steep at every scale.
_SPECTRAL_SLOPE = 2.05
#: The share of the way from an island's middle to the frame at which its coast lies.
_COAST = 0.76
#: The depth of the open sea, as a share of the island's height.
_SEA_DEPTH = 0.35
#: NumPy's normal draws begin to take the C library's logarithm just beyond this.
_TAIL = 3.65


def hills(shape: tuple[int, ...], spacing: tuple[float, ...], seed: int) -> Doubles:
    """Heights from 0 to 1."""
    noise = _noise(shape, spacing, seed, longest=0.6)
    return np.asarray((noise - noise.min()) / (np.ptp(noise) or 1))


def island(shape: tuple[int, ...], spacing: tuple[float, ...], seed: int) -> Doubles:
    """Heights that peak at 1, with the sea, below 0, all along the frame."""
    axes = np.ix_(*((np.arange(count) + 0.5) * 2 / count - 1 for count in shape))
    distance = np.sqrt(sum(axis**2 for axis in axes))
    noise = _noise(shape, spacing, seed, longest=0.3)
    # The noise fades offshore, so no land reaches the frame.
    offshore = np.clip((distance - _COAST) / (1 - _COAST), 0, 1)
    height = 1 - distance / _COAST + 0.36 * Portable.tanh(noise / 3) * (1 - 0.7 * offshore)
    peak = height.max()
    if peak <= 0:
        return np.asarray(height - peak + 1)
    seabed = _SEA_DEPTH * Portable.tanh(2.5 * height / _SEA_DEPTH)
    land = Portable.power(np.maximum(height, 0) / peak, 1.15)
    return np.asarray(np.where(height > 0, land, seabed))


def _noise(
    shape: tuple[int, ...], spacing: tuple[float, ...], seed: int, longest: float
) -> Doubles:
    """Of unit variance, and flat at wavelengths over `longest` times the longer side."""
    steps = spacing[::-1]
    # Made larger than the grid, or opposite edges would match.
    padded = tuple(count + count // 2 for count in shape)
    frequencies = [np.fft.fftfreq(count, step) for count, step in zip(padded, steps, strict=True)]
    wavelength = longest * max(np.multiply(shape, steps))
    squared = sum((axis * wavelength) ** 2 for axis in np.ix_(*frequencies))
    slope = _SPECTRAL_SLOPE - (2 - len(shape)) / 2
    gains = Portable.power(1 + squared, -slope / 2)
    noise = _white_noise(padded, seed)
    # Gains that are even along each axis filter Hartley's spectrum as they would Fourier's.
    Portable.hartley(noise)
    noise *= gains
    Portable.hartley(noise)
    noise = noise[tuple(slice(count) for count in shape)].copy()
    return np.asarray((noise - noise.mean()) / (noise.std() or 1))


def _white_noise(shape: tuple[int, ...], seed: int) -> Doubles:
    noise = np.random.default_rng(seed).standard_normal(shape)
    # One draw in 4,000 is in the tail, where its last bit is the processor's: round that away.
    tail = (noise < -_TAIL) | (noise > _TAIL)
    noise[tail] = np.ldexp(np.rint(np.ldexp(noise[tail], 32)), -32)
    return noise

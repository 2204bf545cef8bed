"""Scenes for the view's tests, and the geometry that says where things should appear in them."""

import math
import time

import numpy as np
from vtkmodules.vtkFiltersSources import vtkCubeSource

import thalweg as tw

SIZE = (320, 240)

#: Glassy water under a blank sky, so that a test can switch on one effect.
BARE = tw.WaterStyle(
    reflection=0,
    distortion=0,
    ripples=0,
    waves=0,
    glints=0,
    caustics=0,
    foam=0,
    shore_bands=0,
    trails=0,
    splashes=0,
    sky=False,
    shadows=False,
    ground="plain",
    exaggeration=1,
)


def pool(depth=5.0, cells=50, origin=0, **options):
    """100 m square, with its surface at 0."""
    terrain = tw.Terrain(np.full((cells, cells), -depth), 100 / cells, origin)
    return tw.ShallowWater(terrain, level=0, **options)


def basin(bed_of, cells=50, **options):
    """100 m square, with the bed `bed_of(x, y)`."""
    x, y = np.meshgrid(*[(np.arange(cells) + 0.5) * 100 / cells] * 2)
    options = {name: value(x, y) if callable(value) else value for name, value in options.items()}
    return tw.ShallowWater(tw.Terrain(bed_of(x, y), 100 / cells), **options)


def bare_view(sim, position=None, target=(50, 50, 0), size=SIZE, mode="surface", **style):
    """From straight above the middle, north up, unless a position is given."""
    view = sim.view(size, BARE.replace(**style), mode)
    view.camera.target = target
    view.camera.position = position or (target[0], target[1], 190)
    return view


def picture(sim, *where, **style):
    with bare_view(sim, *where, **style) as view:
        return view.image(antialias=False).astype(float)


def box(width, depth, height):
    return vtkCubeSource(x_length=width, y_length=depth, z_length=height)


def pixel_of(view, point):
    """The row and column of a point, by a pinhole camera."""
    camera, (width, height) = view.camera, view.size
    forward = np.subtract(camera.target, camera.position)
    forward /= np.linalg.norm(forward)
    right = np.cross(forward, (0, 0, 1)) if abs(forward[2]) < 1 - 1e-9 else np.array([1.0, 0, 0])
    right /= np.linalg.norm(right)
    offset = np.subtract(point, camera.position)
    zoom = height / 2 / math.tan(math.radians(camera.field_of_view) / 2) / (offset @ forward)
    return height / 2 - zoom * offset @ np.cross(right, forward), width / 2 + zoom * offset @ right


def patch(image, view, point, reach=2):
    row, column = (int(place) for place in pixel_of(view, point))
    return image[row - reach : row + reach + 1, column - reach : column + reach + 1].astype(float)


def color_at(image, view, point, reach=2):
    return patch(image, view, point, reach).mean(axis=(0, 1))


def is_red(image):
    return image[..., 0] > 1.5 * image[..., 1:].max(axis=-1).astype(float) + 20


def is_blue(image):
    return image[..., 2] > image[..., 0].astype(float) + 25


def changed(first, second, by=8):
    return np.abs(first.astype(float) - second).max(axis=-1) > by


def shift_between(first, second):
    """How far a pattern has moved, in rows and columns: the peak of the cross-correlation."""
    spectra = [np.fft.fft2(grey - grey.mean()) for grey in (first.mean(-1), second.mean(-1))]
    match = np.fft.ifft2(spectra[1] * spectra[0].conj()).real
    peak, shape = np.array(np.unravel_index(match.argmax(), match.shape)), np.array(match.shape)
    return (peak + shape // 2) % shape - shape // 2


def wait_for(condition, seconds=60):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return value

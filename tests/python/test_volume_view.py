"""Volumes, against the ray caster and against the law of absorption."""

import numpy as np
import pytest
from matplotlib.colors import ListedColormap

import thalweg as tw
from support.view_scenes import (
    bare_view,
    basin,
    box,
    changed,
    color_at,
    is_blue,
    is_red,
    pixel_of,
)

SIZE = (200, 200)
METHODS = ("slices", "raycast")
WHITE_ON_BLACK = {"colormap": ListedColormap(["white"]), "background": "black", "size": SIZE}


def ball(cells=48, centre=(0, 0, 0), radius=0.7):
    z, y, x = np.mgrid[-1 : 1 : cells * 1j, -1 : 1 : cells * 1j, -1 : 1 : cells * 1j]
    distance = np.sqrt((x - centre[0]) ** 2 + (y - centre[1]) ** 2 + (z - centre[2]) ** 2)
    return np.clip((radius - distance) / 0.3, 0, 1)


def image(array, method="slices", **options):
    with tw.VolumeView(array, method, **{"size": SIZE} | options) as view:
        return view.image(antialias=False).astype(float)


@pytest.mark.parametrize("is_rgba", [False, True])
def test_slices_agree_with_the_ray_caster(is_rgba):
    first, second = ball(centre=(0.4, 0, 0.2), radius=0.5), ball(centre=(-0.3, -0.2, -0.3))
    array = np.maximum(first, 0.6 * second)
    if is_rgba:
        array = np.stack([first, second, 1 - first, array], axis=-1)
    slices, rays = (image(array[8:], method, cell_size=(1, 1.2, 0.9)) for method in METHODS)
    assert changed(slices, slices[0, 0]).mean() > 0.1
    assert np.abs(slices - rays).mean() < 0.5
    assert np.abs(slices - rays).max() < 12


def test_a_sphere_does_not_change_as_the_camera_turns():
    with tw.VolumeView(ball(), size=SIZE) as view:
        first = view.image(antialias=False).astype(float)
        assert changed(first, first[0, 0]).mean() > 0.1
        for view.camera.azimuth, view.camera.elevation in ((0, 0), (45, 35), (90, -60), (7, 90)):
            difference = np.abs(view.image(antialias=False) - first)
            assert difference.mean() < 0.3
            assert difference.max() < 8


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("density", [0.002, 0.02, 0.1])
def test_a_slab_absorbs_as_beer_and_lambert_say(method, density):
    slab = np.ones((10, 16, 16))
    with tw.VolumeView(slab, method, density=density, cell_size=2, **WHITE_ON_BLACK) as view:
        view.camera.elevation = 90
        shade = view.image()[100, 100, 0]
    assert shade == pytest.approx(255 * (1 - np.exp(-density * 20)), abs=3)


@pytest.mark.parametrize("method", METHODS)
def test_the_array_is_z_y_x_and_the_nearer_voxels_hide_the_farther(method):
    array = np.zeros((12, 16, 20, 4), np.uint8)
    array[8:, :4, 14:] = (255, 0, 0, 255)
    array[:4, :, :] = (0, 0, 255, 255)
    with tw.VolumeView(array, method, density=3, size=SIZE) as view:
        view.camera.elevation, view.camera.azimuth = 90, 180
        rows, columns = np.nonzero(is_red(view.image()))
        centre = (rows.mean(), columns.mean())
        assert centre == pytest.approx(pixel_of(view, (17, 2, 10)), abs=3)
        view.camera.elevation = -89
        assert is_blue(color_at(view.image(), view, (16, 3, 10)))


def test_the_transfer_function_picks_colours_and_opacities():
    array = np.full((8, 8, 8), 15.0)
    options = {"colormap": "bwr", "density": 9, "background": "black"}
    assert image(array, limits=(0, 15), **options)[100, 100] == pytest.approx([255, 0, 0], abs=2)
    assert image(array, limits=(10, 20), **options)[100, 100] == pytest.approx([255] * 3, abs=3)
    assert image(array, limits=(10, 20), opacity=(1, 0, 0, 1), **options).max() == 0


@pytest.mark.parametrize("opacity", [(0, 1), (1, 1)])
def test_nan_is_clear(opacity):
    assert image(np.full((4, 4, 4), np.nan), opacity=opacity, **WHITE_ON_BLACK).max() == 0


@pytest.mark.parametrize("method", METHODS)
def test_a_new_array_is_drawn_at_either_sampling(method):
    with tw.VolumeView(ball(24), method, **WHITE_ON_BLACK) as view:
        assert np.abs(view.image() - view.image(antialias=False).astype(float)).mean() < 1
        view.array = 0 * ball(24)
        assert view.image().max() == 0


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("shape", [(1, 1, 1), (1, 5, 7), (3, 1, 2, 4)])
def test_the_thinnest_arrays_show(method, shape):
    assert image(np.ones(shape), method, **WHITE_ON_BLACK).max() > 150


def test_the_water_body_fills_its_basin_and_dims_what_is_in_it():
    sim = basin(lambda x, y: 0.4 * (np.hypot(x - 50, y - 50) - 30), level=0)
    with bare_view(sim, mode="volume") as view:
        view.add_mesh(box(6, 6, 1), "red", (50, 40, 1))
        view.add_mesh(box(6, 6, 1), "red", (50, 60, -6))
        seen = view.image()
        assert is_blue(color_at(seen, view, (60, 50, 0)))
        assert not is_blue(color_at(seen, view, (85, 50, 2)))
        assert color_at(seen, view, (50, 40, 1))[0] > color_at(seen, view, (50, 60, -6))[0] + 80


def test_a_flume_is_extruded_with_its_step():
    with tw.examples.dam_break().view((320, 240), tw.WaterStyle(sky=False), "volume") as view:
        view.camera.azimuth, view.camera.elevation, view.camera.field_of_view = 180, 0, 5
        view.camera.distance *= 7
        heights = is_blue(view.image()).sum(axis=0)
    assert heights[100] == pytest.approx(5 * heights[220], rel=0.25)


@pytest.mark.parametrize(
    ("array", "options", "message"),
    [
        (np.ones((4, 4)), {}, r"must be \[z, y, x\]"),
        (np.ones((4, 4, 4, 3)), {}, "RGBA"),
        (np.ones((0, 4, 4)), {}, r"must be \[z, y, x\]"),
        (np.ones((1, 1, 3000)), {}, "thin it"),
        (np.full((2, 2, 2, 4), 200), {}, "from 0 to 1, or uint8"),
        (np.ones((2, 2, 2), complex), {}, "real numbers"),
        (np.ones((2, 2, 2)), {"method": "raycasting"}, "did you mean 'raycast'"),
        (np.ones((2, 2, 2)), {"opacity": (0, 2)}, "opacity is 2"),
        (np.ones((2, 2, 2)), {"cell_size": 0}, "cell_size must be greater than 0"),
    ],
)
def test_misuse_is_explained(array, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        tw.VolumeView(array, **options)

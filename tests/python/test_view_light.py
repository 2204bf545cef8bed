"""Reflection, refraction and the water's colour, by what they do to pixels."""

import numpy as np
import pytest

from support.view_scenes import (
    bare_view,
    basin,
    box,
    changed,
    color_at,
    is_red,
    picture,
    pixel_of,
    pool,
)

LOW = (50, -30, 22)
#: Black water that reflects everything shows the reflection alone.
MIRROR = {"reflection": 5, "fresnel": False, "refraction": False, "color": "black"}


def extent_of(mask):
    rows, columns = np.nonzero(mask)
    return rows.min(), rows.max() + 1, columns.min(), columns.max() + 1


@pytest.mark.parametrize(("x", "level"), [(35, 0), (62, -3)])
def test_a_posts_reflection_lies_where_geometry_puts_it(x, level):
    sim = pool()
    sim.level = level
    with bare_view(sim, LOW, **MIRROR) as view:
        view.add_mesh(box(4, 0.01, 24), "red", (x, 60, 0))
        top, bottom, left, right = extent_of(is_red(view.image()))
        assert top == pytest.approx(pixel_of(view, (x, 60, 12))[0], abs=1)
        assert bottom == pytest.approx(pixel_of(view, (x, 60, 2 * level - 12))[0], abs=2)
        columns = [pixel_of(view, (x + side, 60, z))[1] for side in (-2, 2) for z in (12, -12)]
        assert (left, right) == pytest.approx((min(columns), max(columns)), abs=2)


def test_what_is_under_water_is_not_reflected():
    with bare_view(pool(), LOW, **MIRROR) as view:
        view.add_mesh(box(8, 8, 3), "red", (50, 50, -2))
        assert not is_red(view.image()).any()


def test_the_mirror_can_be_tinted_or_switched_off():
    def reflection(**style):
        with bare_view(pool(), LOW, **MIRROR | style) as view:
            view.add_mesh(box(6, 1, 24), "red", (50, 60, 0))
            return color_at(view.image(), view, (50, 60, -6))

    red, green, blue = reflection(reflection_tint=(0, 1, 0))
    assert green > 40
    assert red == blue == 0
    assert reflection(mirror=False) == pytest.approx([255] * 3, abs=2)  # the blank sky


def test_a_lake_off_the_plane_reflects_only_the_sky():
    def terraces(x, y):
        return np.where(x < 70, -5, np.where(x < 74, 9, 3.0))

    sim = basin(terraces, level=lambda x, y: np.where(x < 72, 0, 8))
    with bare_view(sim, (60, -60, 45), target=(55, 50, 0), **MIRROR) as view:
        view.add_mesh(box(100, 1, 30), "red", (50, 90, 15))
        image = view.image()
        assert is_red(color_at(image, view, (40, 70, 0)))
        assert color_at(image, view, (86, 70, 8)) == pytest.approx([255] * 3, abs=2)


def test_the_mirrors_plane_follows_a_rising_lake_smoothly():
    sim = pool(max_step=0.05)
    with bare_view(sim, LOW, **MIRROR) as view:
        view.speed = 1
        view.add_mesh(box(4, 0.01, 24), "red", (50, 60, 0))
        view.image()
        sim.level = 0.4
        levels = []
        for _ in range(12):
            sim.run(until=sim.time + 0.2)
            view.image()
            levels.append(view._canvas._painter._mirror._smoothed * 100 - 5)
        assert 0.05 < levels[0] < 0.3
        assert np.all(np.diff(levels) > 0)
        assert levels[-1] == pytest.approx(0.4, abs=0.01)


def test_reflectance_rises_toward_grazing_angles():
    def reflectances(**style):
        with bare_view(pool(), reflection=1, refraction=False, color="black", **style) as view:
            view.camera.distance = 45
            for view.camera.elevation in (89, 45, 25, 12, 4):
                yield (color_at(view.image(), view, (50, 50, 0), 0)[0] / 255) ** 2

    with_fresnel = list(reflectances())
    assert np.all(np.diff(with_fresnel) > 0)
    assert with_fresnel[0] < 0.04
    assert with_fresnel[-1] > 0.65
    assert np.ptp(list(reflectances(fresnel=False))) < 0.01


def bed_contrast(depth, **style):
    """Between a white slab on the bed and a black one."""
    with bare_view(pool(depth), **style) as view:
        for x, color in ((40, "white"), (60, "black")):
            view.add_mesh(box(10, 10, 0.1), color, (x, 50, 0.05 - depth))
        image = view.image()
        white, black = (color_at(image, view, (x, 50, -depth)) ** 2 for x in (40, 60))
        return (white - black).sum()


def test_deeper_water_hides_the_bed():
    contrasts = [bed_contrast(depth, density=0.5) for depth in (0.5, 2, 6, 20)]
    assert np.all(np.diff(contrasts) < 0)
    assert contrasts[-1] < 0.01 * contrasts[0]


def test_colour_goes_by_thickness_times_density():
    assert bed_contrast(8, density=0.1) == pytest.approx(bed_contrast(4, density=0.2), rel=0.05)


def test_without_refraction_the_water_is_opaque():
    assert bed_contrast(0.5, density=0.01, refraction=False) == pytest.approx(0, abs=1)


def test_thickness_is_measured_to_a_sunken_mesh():
    with bare_view(pool(20), density=0.5) as view:
        for x, z in ((40, -1), (60, -12)):
            view.add_mesh(box(10, 10, 1), "red", (x, 50, z))
        image = view.image()
        assert color_at(image, view, (40, 50, -1))[0] > color_at(image, view, (60, 50, -12))[0] + 40


def test_distortion_grows_with_depth():
    def stirred(depth):
        clear = {"density": 0, "ground": "tiles", "ripples": 3, "ripple_size": 6}
        pictures = [picture(pool(depth), distortion=amount, **clear) for amount in (0, 2)]
        return changed(*pictures).mean()

    assert stirred(6) > 3 * stirred(0.5)
    assert stirred(6) > 0.05


@pytest.mark.parametrize("position", [LOW, (50, 0, 120)])
def test_nothing_above_the_water_leaks_into_the_refraction(position):
    def red_pixels(distortion):
        with bare_view(pool(), position, density=0, ripples=4, distortion=distortion) as view:
            view.add_mesh(box(10, 10, 10), "red", (50, 45, 5.01))
            return is_red(view.image(antialias=False))

    assert red_pixels(0).sum() > 200
    assert np.array_equal(red_pixels(8), red_pixels(0))


def test_the_sun_glints_where_it_is_mirrored():
    def glint(sun):
        dull, bright = (picture(pool(), (50, -10, 60), glints=on, sun=sun) for on in (0, 1))
        return (bright - dull).sum(axis=-1)

    facing = glint((0, 45))
    rows, columns = np.nonzero(facing > 0.9 * facing.max())
    assert facing.max() > 300
    assert (rows.mean(), columns.mean()) == pytest.approx((120, 160), abs=3)
    assert glint((180, 45)).max() == 0


def test_caustics_light_the_bed_but_not_deep_water():
    def lit(depth):
        pictures = [picture(pool(depth), density=0.4, ripple_size=5, caustics=on) for on in (0, 1)]
        return changed(*pictures).mean()

    assert lit(1) > 0.1
    assert lit(30) == 0

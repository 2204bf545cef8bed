"""The view of an erosion model: mud, plants and deposits."""

import dataclasses

import numpy as np

import thalweg as tw
from support.view_scenes import bare_view, changed, color_at, is_blue

WEST, EAST = (25, 50, 0), (75, 50, 0)


def picture_with(bed, fields, **style):
    """A flat model, 100 m square, with the `fields` of its frame replaced. Also its two colours."""

    class Staged(tw.PipeErosion):
        def _frame_of(self, core):
            return dataclasses.replace(super()._frame_of(core), **fields)

    with bare_view(Staged(tw.Terrain(np.full((50, 50), bed), 2), level=0), **style) as view:
        image = view.image(antialias=False)
        return image, color_at(image, view, WEST, 12), color_at(image, view, EAST, 12)


def in_the_west(value, elsewhere=0.0):
    return np.where(np.arange(50) < 25, value, elsewhere) * np.ones((50, 1))


def test_water_is_brown_where_it_carries_soil():
    _, (red, green, blue), clear = picture_with(-5.0, {"sediment": in_the_west(0.1)})
    assert red > green > blue
    assert is_blue(clear)


def test_plants_grow_where_the_ground_has_been_wet():
    fields = {"mean_depth": in_the_west(0.01)}
    _, wet, dry = picture_with(1.0, fields, ground="landscape")
    assert wet[1] / wet[0] > 1.1 * dry[1] / dry[0]


def test_deposits_are_paler_than_the_ground():
    fields = {"original_terrain": tw.Terrain(in_the_west(0.5, 1.0), 2)}
    image, silt, bare = picture_with(1.0, fields, ground="landscape")
    assert silt.sum() > bare.sum() + 20
    assert not changed(image, picture_with(1.0, {}, ground="landscape")[0])[:, 180:].any()

"""A frame's tint colours the water."""

import numpy as np
from PIL import Image

import thalweg as tw
from support.view_scenes import bare_view, changed, color_at, is_blue, is_red, picture, pool
from thalweg.models.frame import WaterFrame


class RedInTheWest(WaterFrame):
    def _tint(self):
        tint = np.zeros((*self.depth.shape, 4), np.float32)
        tint[:, : self.depth.shape[1] // 2] = (0.6, 0.01, 0.01, 1)
        return tint


class Tinted(tw.ShallowWater):
    def _frame_of(self, core):
        frame = super()._frame_of(core)
        return RedInTheWest(frame.time, frame.terrain, frame.depth, frame.velocity)


def test_a_tint_colours_its_own_cells_in_pictures_and_films(tmp_path):
    with bare_view(Tinted(pool().terrain, level=0)) as view:
        live = view.image(antialias=False)
        view.record(tmp_path / "film.gif", until=1, every=1, antialias=False)
        with Image.open(tmp_path / "film.gif") as film:
            filmed = np.array(film.convert("RGB"))
        for image in (live, filmed):
            assert is_red(color_at(image, view, (25, 50, 0)))
            assert is_blue(color_at(image, view, (75, 50, 0)))
    assert not changed(live, picture(pool()))[:, 170:].any()

"""The view of voxels."""

import av
import numpy as np
import pytest
from PIL import Image

import thalweg as tw
from support.voxel_worlds import bits, drawn
from thalweg.cli import main
from thalweg.render.ui.film import SAMPLE_RATE
from thalweg.render.voxels.sound import SplashSound

SIZE = (160, 120)
PLAIN = tw.WaterStyle(ground="plain", sky=False, background="black")


def blue(picture):
    return picture[..., 2] > picture[..., 0].astype(int) + 50


def orange(picture):
    return picture[..., 0] > picture[..., 2].astype(int) + 90


def changed(one, other):
    return np.abs(one.astype(int) - other).max(axis=-1) > 8


def sealed_cave(liquid=tw.WATER):
    solid = np.ones((10, 20, 20), bool)
    solid[2:8, 2:18, 2:18] = False
    sim = tw.VoxelWater(solid)
    sim.pour(np.s_[:4], 230, liquid)
    sim.step(3)
    return sim


@pytest.mark.parametrize("mode", ["surface", "volume"])
def test_a_cutaway_shows_the_cave_and_edits_are_followed(mode):
    sim = sealed_cave()
    before = bits(sim)
    with sim.view(SIZE, PLAIN, mode) as view:
        shut = view.image(antialias=False)
        assert not blue(shut).any()
        view.cutaway = np.s_[6:]
        assert blue(view.image(antialias=False)).mean() > 0.08
        with pytest.raises(ValueError, match="cutaway.*outside the world"):
            view.cutaway = np.s_[11:]
        view.cutaway = None
        assert np.array_equal(view.image(antialias=False), shut)
        assert bits(sim) == before
        sim.dig(np.s_[6:])
        assert blue(view.image(antialias=False)).mean() > 0.08


def test_lava_glows_on_the_rock_around_it():
    with sealed_cave(tw.LAVA).view(SIZE, PLAIN, cutaway=np.s_[7:]) as view:
        assert orange(view.image(antialias=False)).mean() > 0.05
        # From inside, looking at a wall with the lava out of sight.
        view.camera.target, view.camera.position = (10, 18, 5.5), (10, 15, 5.5)
        red, _, cold = view.image(antialias=False).mean(axis=(0, 1))
        assert red > 1.4 * cold


def test_each_effect_of_the_water_view_shows():
    sim = sealed_cave()
    sim.dig(np.s_[8:, 2:18, 2:18])
    for _ in range(8):
        sim.pour(np.s_[9, 12, 8:12], 120)
        sim.step()
    lively = PLAIN.replace(shore_bands=1, pixel_art=1, reflection=8, splashes=2)
    with sim.view(SIZE, lively, cutaway=np.s_[:, :5]) as view:
        view.camera.distance *= 0.6
        everything = view.image(antialias=False)
        for effect in ("splashes", "foam", "shore_bands", "pixel_art", "ripples"):
            view.style = lively.replace(**{effect: 0})
            assert changed(view.image(antialias=False), everything).sum() > 10, effect
        for effect in ("mirror", "refraction"):
            view.style = lively.replace(**{effect: False})
            assert changed(view.image(antialias=False), everything).sum() > 100, effect
        view.style = tw.WaterStyle.scientific(colormap="Oranges", limits=(0, 2), legend=False)
        assert orange(view.image(antialias=False)).mean() > 0.08


def test_live_viewing_takes_whole_ticks():
    sim = sealed_cave()
    with sim.view(SIZE) as view:
        for _ in range(10):
            view._scenery.update(view._source.play(0.25, wall_seconds=9))
        assert (sim.time, view._controls().caption) == (5, "tick 5")


def test_a_film_has_a_sound_for_a_splash_between_its_frames(tmp_path):
    sim = drawn(".", ".", forcing=tw.Spring(200, where=np.s_[1:], start=30, duration=1))
    with sim.view((32, 32)) as view:
        view.record(tmp_path / "drip.mp4", until=60, every=4, fps=10, antialias=False)
    with av.open(str(tmp_path / "drip.mp4")) as film:
        sound = np.concatenate([frame.to_ndarray()[0] for frame in film.decode(audio=0)])
    assert len(sound) / SAMPLE_RATE == pytest.approx(1.6, abs=0.05)
    # Tick 31 is the third of the four behind the frame that starts at 0.8 s.
    loud = np.flatnonzero(np.abs(sound) > 0.02) / SAMPLE_RATE
    assert 0.85 <= loud[0] < 0.88
    assert loud[-1] < 1.05


def test_lava_sounds_lower_and_a_downpour_does_not_clip():
    def sound(cell, count=1):
        sim = drawn(f"{cell} " * count, ". " * count)
        sim.step()
        return SplashSound(fps=2).next_frame([sim.splashes, sim.splashes[:0]])

    water, lava = (np.abs(np.fft.rfft(sound(cell))).argmax() for cell in ("200", "L200"))
    assert lava < water / 2
    assert 0.5 < np.abs(sound("255", 3000)).max() < 1


def test_a_run_file_is_replayed_as_the_model_was_drawn(tmp_path):
    sim, run, picture = sealed_cave(), tmp_path / "cave.vtkhdf", tmp_path / "cave.png"
    sim.pour(np.s_[7, 9:12, 9:12], 200, tw.LAVA)
    sim.run(5, run, every=1)
    options = ["--size", *map(str, SIZE), "--cutaway", "6:,:,:", "--output"]
    assert main(["view", str(run), *options, str(picture)]) == 0
    with sim.view(SIZE, cutaway=np.s_[6:]) as view:
        # Ripples have run on in the replay, so only the colours' places are compared.
        live, replayed = view.image(), np.array(Image.open(picture))
    for color in (blue, orange):
        assert (color(live) & color(replayed)).sum() > 0.7 * color(live).sum() > 0
    assert main(["view", str(run), *options, str(tmp_path / "cave.mp4")]) == 0

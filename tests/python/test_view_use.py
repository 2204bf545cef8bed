"""Pictures, films, replay, the controls, and the errors that a user meets."""

import gc
import os
import signal
import subprocess
import sys
import threading

import av
import numpy as np
import pytest
from PIL import Image, ImageSequence

import thalweg as tw
from support.view_scenes import SIZE, bare_view, box, changed, is_red, pool
from thalweg.cli import main
from thalweg.io.run_frames import RunFrames
from thalweg.render.gl import canvas
from thalweg.render.gl.gpu import Shape
from thalweg.render.sources.file_source import FileSource
from thalweg.render.water_view import WaterView


def tank():
    return tw.examples.radial_dam_break(48)


def python(code, **environment):
    screenless = {name: value for name, value in os.environ.items() if name != "DISPLAY"}
    command = [sys.executable, "-c", f"import sys, thalweg as tw\n{code}"]
    return subprocess.run(
        command, env=screenless | environment, capture_output=True, text=True, timeout=60
    )


def test_importing_thalweg_and_making_a_style_do_not_import_vtk():
    assert python("tw.WaterStyle.toon(); print('vtkmodules' in sys.modules)").stdout == "False\n"


def test_without_opengl_the_error_names_the_packages(tmp_path):
    nowhere = str(tmp_path)
    result = python(
        "tw.examples.dam_break().view()",
        __EGL_VENDOR_LIBRARY_DIRS=nowhere,
        LIBGL_DRIVERS_PATH=nowhere,
        GALLIUM_DRIVER="none",
    )
    assert result.returncode == 1
    assert "apt-get install libegl1 libegl-mesa0 libgl1-mesa-dri" in result.stderr


def test_without_a_screen_there_are_pictures_but_no_window():
    result = python(
        "view = tw.examples.dam_break().view((64, 48)); print(view.image().shape)\n"
        "try: view.show()\nexcept OSError as error: print(error)"
    )
    assert (result.returncode, result.stderr) == (0, "")
    assert result.stdout.startswith("(48, 64, 3)\nthere is no screen")


def test_a_forked_process_gets_an_error_and_does_not_hang():
    result = python(
        "view = tw.examples.dam_break().view((64, 48)); view.image()\n"
        "from multiprocessing import get_context\n"
        "child = get_context('fork').Process(target=view.image)\n"
        "child.start(); child.join()"
    )
    assert "does not survive a fork" in result.stderr


def test_ctrl_c_in_a_frame_is_an_exception_and_the_view_goes_on(monkeypatch):
    bind = Shape._bind

    def interrupted(shape, program):
        signal.raise_signal(signal.SIGINT)
        bind(shape, program)

    with tank().view(SIZE) as view:
        before = view.image()
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(Shape, "_bind", interrupted)
            view.image()
        assert np.array_equal(view.image(), before)


def test_an_image_shows_the_present_state_and_leaves_it_alone(tmp_path):
    sim = tank()
    with sim.view((301, 203)) as view:
        first = view.image()
        assert (first.shape, first.dtype, sim.steps) == ((203, 301, 3), np.uint8, 0)
        assert view.image(antialias=False).shape == first.shape
        assert np.array_equal(view.image(), first)
        sim.run(until=2)
        view.save(tmp_path / "tank.png")
        assert np.array_equal(Image.open(tmp_path / "tank.png"), view.image())
        assert changed(first, view.image()).mean() > 0.03
    with pytest.raises(ValueError, match="closed"):
        view.image()
    view.close()


def test_views_are_independent_in_any_order_and_thread():
    first, second = tank().view(SIZE), tank().view(SIZE, "toon")
    before = first.image()
    assert changed(before, second.image()).any()
    second.close()
    pictures = []
    thread = threading.Thread(target=lambda: pictures.append(first.image()))
    thread.start()
    thread.join()
    assert np.array_equal(pictures[0], before)
    assert np.array_equal(first.image(), before)
    first.close()


def test_forgotten_views_are_freed():
    for _ in range(4):
        tank().view((64, 48)).image()
    gc.collect()
    assert sum(each.is_abandoned for each in canvas._open) == 1


def test_meshes_come_from_arrays_and_can_be_recoloured_and_removed():
    with bare_view(pool()) as view:
        corners = [[30, 30, 2], [70, 30, 2], [50, 70, 2]]
        sail = view.add_mesh((corners, [[0, 1, 2]]), "green")
        assert not is_red(view.image()).any()
        sail.color = "red"
        assert is_red(view.image())[120, 160]
        view.remove_mesh(sail)
        assert not is_red(view.image()).any()


def frames_of(path):
    if path.suffix == ".gif":
        with Image.open(path) as film:
            return [np.array(frame.convert("RGB")) for frame in ImageSequence.Iterator(film)]
    with av.open(str(path)) as film:
        return [frame.to_ndarray(format="rgb24") for frame in film.decode(video=0)]


@pytest.mark.parametrize("name", ["tank.mp4", "tank.gif"])
def test_a_film_has_each_frame_and_does_not_change_the_run(tmp_path, name):
    sim, unwatched = tank(), tank()
    with sim.view((161, 120)) as view:
        view.record(tmp_path / name, until=2, every=0.25, fps=10)
        last = view.image()
    unwatched.run(until=2)
    frames = frames_of(tmp_path / name)
    assert len(frames) == 9
    assert changed(frames[0], frames[-1], by=20).mean() > 0.02
    assert np.abs(frames[-1][:, :160] - last[:, :160].astype(float)).mean() < 4
    assert np.array_equal(sim.depth, unwatched.depth)
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_an_interrupted_film_keeps_its_frames(tmp_path, monkeypatch):
    sim = tank()
    frames = type(sim).frames

    def interrupted(self, until, every):
        yield from frames(self, 1, every)
        raise KeyboardInterrupt

    monkeypatch.setattr(type(sim), "frames", interrupted)
    with sim.view((64, 48)) as view, pytest.raises(KeyboardInterrupt):
        view.record(tmp_path / "tank.mp4", until=5, every=0.5)
    assert len(frames_of(tmp_path / "tank.mp4")) == 3


def test_playing_takes_the_steps_of_an_unwatched_run():
    sim, unwatched = tank(), tank()
    with sim.view(SIZE) as view:
        times = [view._scenery.source.play(0.1, wall_seconds=10).time for _ in range(20)]
    assert times == pytest.approx(0.1 * np.arange(1, 21))
    assert 0 < sim.steps < 20
    unwatched.step(sim.steps)
    assert np.array_equal(sim.depth, unwatched.depth)


@pytest.mark.parametrize("is_flume", [False, True])
def test_a_push_makes_a_wave_ahead_of_the_stroke(is_flume):
    sim = tw.ShallowWater(tw.Terrain(np.full(50, -5.0), 2), level=0) if is_flume else pool()
    with bare_view(sim, target=(50, 0 if is_flume else 50, 0)) as view:
        view._controls().drag("push", (0.45, 0.5), (0.5, 0.5), view.camera._lens(SIZE))
    sim.run(until=1)
    level = sim.level if is_flume else sim.level[25]
    assert level.max() > 0.1
    assert sim.terrain.x[level.argmax()] > 50 > sim.terrain.x[level.argmin()]
    assert sim.budget.stored == pytest.approx(sim.budget.initial, rel=1e-12)


def test_the_camera_orbits_pans_zooms_and_resets():
    with pool().view(SIZE) as view:
        camera, controls, home = view.camera, view._controls(), view.camera._lens(SIZE)
        start = camera.position
        controls.drag("orbit", (0.5, 0.5), (0.6, 0.4), home)
        controls.zoom(2)
        controls.drag("pan", (0.5, 0.5), (0.6, 0.5), home)
        moved = camera._lens(SIZE)
        assert moved.azimuth > home.azimuth
        assert moved.elevation > home.elevation
        assert moved.distance < home.distance
        assert np.subtract(moved.target, home.target) @ home.axes[0] < 0
        camera.reset()
        assert camera.position == start
        camera.position = (3, 4, 5)
        assert camera.position == pytest.approx((3, 4, 5))


@pytest.mark.parametrize("make", [tank, tw.examples.dam_break])
def test_a_run_file_replays_as_the_model_looked(tmp_path, make):
    sim, path = make(), tmp_path / "run.vtkhdf"
    live = sim.view(SIZE)
    sim.run(until=2, output=path, every=0.5)
    assert RunFrames(path).times.tolist() == [0, 0.5, 1, 1.5, 2]
    source = FileSource(path)
    with live, WaterView(source, SIZE, "realistic", "surface", None) as replay:
        source.seek(2)
        assert changed(live.image(), replay.image()).mean() < 0.002
        assert source.play(5, 1).time == 2


def test_the_command_writes_pictures_and_films_and_explains_errors(tmp_path, capsys):
    path = tmp_path / "run.vtkhdf"
    tank().run(until=2, output=path, every=0.5)
    common = ["view", str(path), "--size", "160", "120", "--output"]
    assert main([*common, str(tmp_path / "end.png"), "--field", "speed"]) == 0
    assert main([*common, str(tmp_path / "start.png"), "--field", "speed", "--time", "0"]) == 0
    end, start = (np.array(Image.open(tmp_path / name)) for name in ("end.png", "start.png"))
    assert changed(start, end).mean() > 0.03
    assert main([*common, str(tmp_path / "run.mp4")]) == 0
    assert len(frames_of(tmp_path / "run.mp4")) == 5
    assert main([*common, str(tmp_path / "late.png"), "--time", "9"]) == 1
    assert "--time must be from 0 to 2" in capsys.readouterr().err
    assert main(["view", str(tmp_path / "end.png")]) == 1
    assert "not a thalweg run file" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda sim: sim.view(size=800), r"size must be \(width, height\)"),
        (lambda sim: sim.view(size=(0, 100)), "size must be 16 or more"),
        (lambda sim: sim.view(size=(10**5, 100)), "at most 8192"),
        (lambda sim: sim.view(style="cartoon"), "did you mean 'toon'"),
        (lambda sim: sim.view(style={}), "must be a WaterStyle"),
        (lambda sim: sim.view(mode="voxels"), "unknown mode"),
        (lambda sim: sim.view(detail=1), "detail must be 2 or more"),
        (lambda sim: sim.view(style="scientific", mode="volume"), "use mode='surface'"),
        (lambda sim: sim.view(style=tw.WaterStyle(field="sped")), "did you mean 'speed'"),
        (lambda sim: sim.view(style=tw.WaterStyle(field=np.ones((3, 3)))), "the terrain has"),
        (lambda sim: sim.view(style=tw.WaterStyle(flow_map=np.ones((2, 3, 3)))), "terrain has"),
        (lambda sim: tw.WaterStyle(flow_map=np.ones((3, 3))), r"flow_map must be \[2, y, x\]"),
        (lambda sim: tw.WaterStyle(foam=-1), "foam must be from 0"),
        (lambda sim: tw.WaterStyle(ripples=np.nan), "ripples must be finite"),
        (lambda sim: tw.WaterStyle(color="wet"), "color must be a colour"),
        (lambda sim: tw.WaterStyle(sun=(0, -5)), "sun's elevation"),
        (lambda sim: tw.WaterStyle(limits=(1, 1)), "low below high"),
        (lambda sim: tw.WaterStyle(colormap="wet"), "colormap must be"),
        (lambda sim: sim.view().add_mesh("boat.stl"), "shape must be"),
        (lambda sim: sim.view().add_mesh((np.eye(3), [[0, 1, 3]])), "index the 3 points"),
        (lambda sim: sim.view().add_mesh(box(1, 1, 1), position=(1, 2)), "three numbers"),
        (lambda sim: sim.view().record("film.avi", 1, 0.1), "must end in .mp4 or .gif"),
        (lambda sim: sim.view().record("film.gif", -1, 0.1), "in the past"),
        (lambda sim: sim.view().record("film.gif", 1, 0.1, fps=0), "fps must be from"),
        (lambda sim: sim.view().record("no/film.gif", 1, 0.1), "folder does not exist"),
        (lambda sim: sim.view().save("picture.txt"), "must name a picture"),
        (lambda sim: setattr(sim.view().camera, "elevation", 100), "from -90 to 90"),
        (lambda sim: setattr(sim.view().camera, "azimut", 0), "did you mean 'azimuth'"),
        (lambda sim: setattr(sim.view(), "styles", "toon"), "did you mean 'style'"),
    ],
)
def test_misuse_is_explained(misuse, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sim = tank()
    with pytest.raises((ValueError, TypeError, OSError, AttributeError), match=message):
        misuse(sim)
    assert sim.steps == 0
    assert not list(tmp_path.iterdir())


def test_a_view_draws_alike_whatever_was_drawn_before():
    sim = tw.examples.radial_dam_break(32)
    with sim.view((160, 90)) as first, sim.view((160, 90)) as fresh:
        first.image()
        expected = fresh.image()
    with tw.VolumeView(np.ones((4, 4, 4)), method="raycast", size=(200, 50)) as other:
        other.image()
    with sim.view((160, 90)) as later:
        np.testing.assert_array_equal(later.image(), expected)

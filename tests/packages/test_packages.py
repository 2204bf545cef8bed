"""thalweg as others get it, outside the checkout. `make test-packages` builds dist/ first."""

import os
import platform
import re
import shutil
import subprocess
import sys
import zipfile

import pytest

import thalweg as tw

EVERY_MODEL = """
import thalweg as tw
ground = tw.Terrain.fractal(24, seed=1)
things = {"tracers": {"dye": tw.Tracer(1.0, diffusion=1)}, "forcing": [tw.Rain(500)]}
fields = [
    (tw.ShallowWater(ground, depth=2, manning=0.03, **things), "depth"),
    (tw.ShallowWater(ground, level=40, bodies=tw.Box(8, (99, 99), 500), dtype="float32"), "depth"),
    (tw.ShallowWater(ground, level=40, velocity=(1, 0), scheme="cir"), "depth"),
    (tw.PipeErosion(ground, depth=1), "bed"),
    (tw.DropletErosion(ground), "bed"),
    (tw.examples.u_bend(), "fill"),
]
for sim, name in fields:
    sim.step(10)
    print(sim.steps, (getattr(sim, name).astype(float) ** 2).sum())
"""


def run(*command, folder, **variables):
    """What it printed. Nothing of the checkout is on its path."""
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    result = subprocess.run(
        command, cwd=folder, env=environment | variables, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def install(requirement, folder):
    """The programs of a new environment, with only `requirement` and what that asks for."""
    run(sys.executable, "-m", "venv", "--without-pip", "venv", folder=folder)
    programs = folder / "venv/bin"
    pip = sys.executable, "-m", "pip", "--python", programs / "python"
    run(*pip, "install", "--no-compile", requirement, folder=folder)
    return programs


def assert_demo_runs(programs, folder):
    run(programs / "thalweg", "demo", folder=folder)
    assert tw.load(folder / "thalweg-demo.vtkhdf").time == 3600
    for name in ("thalweg-demo.png", "thalweg-demo-view.png", "thalweg-demo-view.gif"):
        assert (folder / name).stat().st_size > 50_000


@pytest.fixture(scope="module")
def wheel(root):
    (path,) = root.glob("dist/*.whl")
    return path


@pytest.fixture(scope="module")
def installed(wheel, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    yield install(wheel, folder)
    shutil.rmtree(folder)


def test_the_wheel_is_manylinux_and_holds_the_package_alone(wheel, root):
    assert "manylinux" in wheel.name
    tracked = run("git", "ls-files", folder=root / "python").split()
    assert {"thalweg/_core.pyi", "thalweg/py.typed"} < set(tracked)
    assert any(name.endswith(".glsl") for name in tracked)
    with zipfile.ZipFile(wheel) as archive:
        files = {name for name in archive.namelist() if not re.search(r"dist-info|/$", name)}
    assert files >= set(tracked)
    (module,) = (name for name in files if not (root / "python" / name).exists())
    assert re.fullmatch(r"thalweg/_core\..*\.so", module)


def test_the_wheel_runs_the_demo(installed, tmp_path):
    assert_demo_runs(installed, tmp_path)


@pytest.mark.skipif(platform.machine() != "x86_64", reason="AVX2 is x86-64's")
def test_the_wheel_runs_every_model_without_avx(installed, tmp_path):
    python = installed / "python"
    emulated = "qemu-x86_64", "-cpu", "Nehalem", python
    native = run(python, "-c", EVERY_MODEL, folder=tmp_path).split()
    sets = "from thalweg import _core; print(*_core.instruction_sets())"
    # An OPENBLAS_CORETYPE from outside would name the real processor, and crash NumPy.
    printed = run(*emulated, "-c", EVERY_MODEL + sets, folder=tmp_path, OPENBLAS_CORETYPE="Nehalem")
    *results, only_set = printed.split()
    assert only_set == "sse2"
    # Sums follow the width of the processor's vectors, so the last digits may differ.
    assert list(map(float, results)) == pytest.approx(list(map(float, native)), rel=1e-6)


def build_against_installed_core(source, root, folder):
    core = "--install", root / "build/python", "--component", "core"
    run("cmake", *core, "--prefix", folder / "staged", folder=folder)
    prefix = (folder / "staged").rename(folder / "moved")
    shutil.copytree(root / source, folder / "source")
    run("cmake", "-S", "source", "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}", folder=folder)
    run("cmake", "--build", "build", folder=folder)


def test_a_program_written_against_every_released_header_still_works(root, tmp_path):
    build_against_installed_core("tests/python/released/0.1.0/program", root, tmp_path)
    printed = run(tmp_path / "build/program", folder=tmp_path)
    assert re.fullmatch(r"0 of [1-9]\d+ checks failed\n", printed)


def test_a_cpp_program_finds_the_installed_core(root, tmp_path):
    build_against_installed_core("examples/cpp", root, tmp_path)
    printed = run(tmp_path / "build/dam_break", folder=tmp_path)
    _, depth, volume = (float(line.split()[-1]) for line in printed.splitlines())
    assert depth == pytest.approx(4 / 9, rel=0.01)
    assert volume == 50


@pytest.mark.slow
@pytest.mark.parametrize("source", ["sdist", "git"])
def test_it_builds_from_source_and_runs_the_demo(root, tmp_path, source):
    (sdist,) = root.glob("dist/*.tar.gz")
    programs = install(sdist if source == "sdist" else f"git+{root.as_uri()}", tmp_path)
    assert_demo_runs(programs, tmp_path)
    shutil.rmtree(programs.parent)

"""What the build does about headers that are too old, or that are not those it asked for."""

import re
import subprocess

import pytest


def configure(root, folder, *options):
    command = "cmake", "-S", root, "-B", folder / "build", *options
    result = subprocess.run(command, capture_output=True, text=True)
    return result.returncode, " ".join(result.stderr.split())


@pytest.mark.parametrize(
    ("name", "version", "least"),
    [("xsimd", "7.6.0", "8.1"), ("xtensor", "0.23.10", "0.24"), ("pybind11", "2.13.6", "3.0")],
)
def test_an_old_package_is_refused_by_name(root, tmp_path, name, version, least):
    (tmp_path / f"{name}Config.cmake").touch()
    (tmp_path / f"{name}ConfigVersion.cmake").write_text(f"set(PACKAGE_VERSION {version})")
    status, errors = configure(root, tmp_path, f"-D{name}_DIR={tmp_path}", "-DTHALWEG_PYTHON=ON")
    assert status != 0
    assert f"needs {name} {least} or later, but {tmp_path} has {version}" in errors


def test_a_download_with_another_hash_is_refused(root, tmp_path):
    (tmp_path / "archive.tar.gz").write_text("something else")
    script = (root / "cmake/dependencies.cmake").read_text()
    local, count = re.subn(
        r"URL https://\S+", f"URL {(tmp_path / 'archive.tar.gz').as_uri()}", script
    )
    assert count == 1
    start = "cmake_minimum_required(VERSION 3.24)\nproject(trial NONE)\n"
    (tmp_path / "CMakeLists.txt").write_text(start + local)
    status, errors = configure(tmp_path, tmp_path, "-DCMAKE_DISABLE_FIND_PACKAGE_xtensor=ON")
    assert status != 0
    assert re.search("hash.* does not match|hash mismatch", errors, re.IGNORECASE)

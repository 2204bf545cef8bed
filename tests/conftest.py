import os
import signal
import sys
from pathlib import Path

import matplotlib
import pytest

matplotlib.use("Agg")

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def reference():
    """The folder of measured data, which is not part of the project."""
    folder = Path(os.environ.get("THALWEG_REFERENCE", ROOT.parent / "shared" / "reference"))
    if not folder.is_dir():
        pytest.skip(f"no reference data at {folder}; set THALWEG_REFERENCE (docs/validation.md)")
    return folder


@pytest.fixture(scope="session")
def device():
    """The best OpenCL device, which is PoCL where there is no GPU."""
    import thalweg as tw

    found = [each for each in tw.devices() if each.kind == "opencl"]
    assert found, "no OpenCL device; run scripts/system-packages opencl"
    return found[0]


@pytest.fixture(scope="session")
def stand_in_variables(tmp_path_factory):
    from support import stand_in_cuda

    if sys.platform != "linux":
        pytest.skip("the stand-in for NVIDIA's driver needs Linux")
    return stand_in_cuda.build(tmp_path_factory.mktemp("cuda"))


@pytest.fixture
def with_stand_in(stand_in_variables, monkeypatch):
    """New processes find the stand-in for NVIDIA's driver. It runs a script in one."""
    from support import processes

    for name, value in stand_in_variables.items():
        monkeypatch.setenv(name, value)
    start = "from support import stand_in_cuda\ncards = stand_in_cuda.install()\nif True:"
    return lambda script: processes.run(start + script)


@pytest.fixture(autouse=True)
def close_figures():
    yield
    import matplotlib.pyplot as plt

    plt.close("all")


@pytest.fixture(scope="session", autouse=True)
def ctrl_c_raises():
    """A shell's background jobs start with SIGINT ignored, and so would their children."""
    signal.signal(signal.SIGINT, signal.default_int_handler)

import os
import signal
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


@pytest.fixture(autouse=True)
def close_figures():
    yield
    import matplotlib.pyplot as plt

    plt.close("all")


@pytest.fixture(scope="session", autouse=True)
def ctrl_c_raises():
    """A shell's background jobs start with SIGINT ignored, and so would their children."""
    signal.signal(signal.SIGINT, signal.default_int_handler)

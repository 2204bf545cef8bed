"""Starts real MPI ranks."""

import os
import platform
import signal
import subprocess
import sys
import textwrap
from contextlib import contextmanager, suppress
from pathlib import Path

_TESTS = Path(__file__).parent.parent
_PRELUDE = """\
import sys, numpy as np, thalweg as tw
from mpi4py import MPI
comm = MPI.COMM_WORLD
"""


def script(text):
    return ["-c", _PRELUDE + textwrap.dedent(text)]


def _environment():
    settings = os.environ | {"PYTHONPATH": str(_TESTS)}
    settings.pop("OMP_NUM_THREADS", None)
    # mpi4py's wheels ask for Debian's MPICH by a name that Debian does not give it.
    for library in Path("/usr/lib").glob(f"{platform.machine()}-*/libmpich.so.12"):
        folder = _TESTS.parent / "build" / "mpich"
        folder.mkdir(parents=True, exist_ok=True)
        with suppress(FileExistsError):
            (folder / "libmpi.so.12").symlink_to(library)
        earlier = settings.get("LD_LIBRARY_PATH")
        settings["LD_LIBRARY_PATH"] = f"{earlier}:{folder}" if earlier else str(folder)
    return settings


@contextmanager
def started(count, *arguments, cwd=None):
    """Python with these arguments, on `count` ranks."""
    settings = _environment()
    command = ["mpiexec", "-n", str(count), sys.executable, *map(str, arguments)]
    pipe = subprocess.PIPE
    with subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stdout=pipe,
        stderr=pipe,
        text=True,
        cwd=cwd,
        env=settings,
    ) as process:
        try:
            yield process
        finally:
            process.send_signal(signal.SIGTERM)  # mpiexec passes it on to any rank that is left


def launch(count, *arguments, cwd=None):
    """The exit status and both outputs. Ranks that hang raise `TimeoutExpired`."""
    with started(count, *arguments, cwd=cwd) as process:
        printed, errors = process.communicate(timeout=180)
    return process.returncode, printed, errors


def run(count, *arguments, cwd=None):
    """What the ranks printed."""
    status, printed, errors = launch(count, *arguments, cwd=cwd)
    assert status == 0, errors
    return printed

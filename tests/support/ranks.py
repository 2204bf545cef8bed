"""Starts real MPI ranks."""

import os
import shutil
import signal
import subprocess
import sys
import textwrap
from contextlib import contextmanager
from pathlib import Path

_TESTS = Path(__file__).parent.parent
_MPIEXEC = shutil.which("mpiexec.mpich") or "mpiexec"
_PRELUDE = """\
import sys, numpy as np, thalweg as tw
from mpi4py import MPI
comm = MPI.COMM_WORLD
"""


def script(text):
    return ["-c", _PRELUDE + textwrap.dedent(text)]


@contextmanager
def started(count, *arguments, cwd=None):
    """Python with these arguments, on `count` ranks."""
    settings = os.environ | {"PYTHONPATH": str(_TESTS)}
    settings.pop("OMP_NUM_THREADS", None)
    command = [_MPIEXEC, "-n", str(count), sys.executable, *map(str, arguments)]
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
        printed, errors = process.communicate(timeout=600)
    return process.returncode, printed, errors


def run(count, *arguments, cwd=None):
    """What the ranks printed."""
    status, printed, errors = launch(count, *arguments, cwd=cwd)
    assert status == 0, errors
    return printed

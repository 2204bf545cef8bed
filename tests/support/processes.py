"""Runs a script in a Python of its own."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

_PRELUDE = "import sys, numpy as np, thalweg as tw\nfrom support import scenes\n"


def start(script, *arguments):
    return subprocess.Popen(
        [sys.executable, "-c", _PRELUDE + textwrap.dedent(script), *map(str, arguments)],
        stdout=subprocess.PIPE,
        text=True,
        env=os.environ | {"PYTHONPATH": str(Path(__file__).parent.parent)},
    )


def run(script, *arguments):
    """What it printed."""
    with start(script, *arguments) as process:
        try:
            printed = process.communicate(timeout=120)[0]
        finally:
            process.kill()
    assert process.returncode == 0
    return printed

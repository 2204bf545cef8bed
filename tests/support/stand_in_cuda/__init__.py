"""A stand-in for NVIDIA's driver, which the real cuda-bindings loads, and which runs kernels.

It shows that the calls are right, and that the CUDA text means what the OpenCL text does. It
cannot show what NVRTC or a card makes of that text.
"""

import ctypes
import os
import subprocess
import tempfile
from pathlib import Path

_HERE = Path(__file__).parent


def _compile(source, library, *options):
    command = [os.environ.get("CXX", "c++"), "-std=c++20", "-shared", "-fPIC", "-w", *options]
    subprocess.run([*command, source, "-o", library], check=True)


def build(folder):
    """Returns the variables under which a new process finds it."""
    _compile(_HERE / "libcuda.cpp", folder / "libcuda.so.1", "-Wl,-soname,libcuda.so.1")
    paths = [str(folder), *filter(None, [os.environ.get("LD_LIBRARY_PATH")])]
    return {"LD_LIBRARY_PATH": os.pathsep.join(paths)}


def _for_the_host(name, text, architecture):
    from thalweg.drivers.nvrtc import PRELUDE

    assert architecture == "sm_90"
    ending = f"\nKernel kernel = describe<{name}>({name}, {int('BARRIER' in text)});\n"
    with tempfile.TemporaryDirectory() as folder:
        source, library = Path(folder, "kernel.cpp"), Path(folder, "kernel.so")
        source.write_text(PRELUDE + text + ending)
        options = "-ffp-contract=off", "-fno-math-errno", "-fno-gnu-unique", "-nostdlib"
        _compile(source, library, *options, "-include", _HERE / "builtins.hpp")
        return library.read_bytes()


def install():
    """Puts the host's compiler in NVRTC's place, and returns the stand-in's own controls."""
    from thalweg.drivers import nvrtc

    nvrtc.cubin, nvrtc.architectures = _for_the_host, lambda: [75, 80, 90]
    return ctypes.CDLL("libcuda.so.1")

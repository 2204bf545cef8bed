"""Finds an OpenGL that works. Without one VTK crashes, so each kind is tried in a subprocess."""

import os
import subprocess
import sys
from functools import cache
from typing import Any

import vtkmodules.vtkRenderingOpenGL2 as opengl

_TRIAL = """
import sys
import vtkmodules.vtkRenderingOpenGL2 as opengl
window = getattr(opengl, sys.argv[1])()
window.SetOffScreenRendering(True)
window.SetMultiSamples(0)
window.Render()
print(window.ReportCapabilities())
"""
_PATIENCE = 120
_X_WINDOW = "vtkXOpenGLRenderWindow"
_DESKTOP_WINDOWS = (_X_WINDOW, "vtkCocoaRenderWindow")
_HEADLESS_WINDOWS = ("vtkEGLRenderWindow", "vtkOSOpenGLRenderWindow")


class NoOpenGLError(OSError):
    """This machine cannot draw, or cannot open a window."""


def _works(kind: str) -> bool:
    if not hasattr(opengl, kind) or (kind == _X_WINDOW and not os.environ.get("DISPLAY")):
        return False
    try:
        trial = subprocess.run(
            [sys.executable, "-P", "-c", _TRIAL, kind],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_PATIENCE,
            check=False,
        )
    except subprocess.TimeoutExpired:
        return False
    return trial.returncode == 0 and b"OpenGL version string" in trial.stdout


@cache
def _window_kind() -> tuple[str, int]:
    """One kind serves the whole process, as VTK loads OpenGL's functions once; and its pid."""
    asked = os.environ.get("VTK_DEFAULT_OPENGL_WINDOW")
    for kind in [asked] if asked else [*_DESKTOP_WINDOWS, *_HEADLESS_WINDOWS]:
        if _works(kind):
            return kind, os.getpid()
    raise NoOpenGLError(
        "the view needs OpenGL, and none works here (X, EGL or OSMesa). It needs no screen or GPU: "
        "on Debian or Ubuntu, apt-get install libegl1 libegl-mesa0 libgl1-mesa-dri (or "
        "libosmesa6); on Fedora, dnf install mesa-libEGL mesa-dri-drivers"
        + f"; or unset VTK_DEFAULT_OPENGL_WINDOW, which asks for {asked}"
        * bool(asked)
    )


def require_opengl(*, on_screen: bool = False) -> str:
    kind, process = _window_kind()
    if process != os.getpid():
        raise NoOpenGLError(
            "OpenGL does not survive a fork; start workers with "
            "multiprocessing.get_context('spawn'), or before the first view"
        )
    if on_screen and kind not in _DESKTOP_WINDOWS:
        raise NoOpenGLError(
            "there is no screen to open a window on (DISPLAY is not set, or its server has no "
            "OpenGL); use a notebook, or write a picture or a film instead"
        )
    return kind


def new_window(*, on_screen: bool) -> Any:
    window = getattr(opengl, require_opengl(on_screen=on_screen))()
    window.SetOffScreenRendering(not on_screen)
    window.SetSwapBuffers(on_screen)
    window.SetMultiSamples(0)
    return window

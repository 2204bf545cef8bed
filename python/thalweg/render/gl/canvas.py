"""A window, on the screen or off it, and what paints it."""

import atexit
import os
import threading
from collections.abc import Callable
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkCommonCore import vtkUnsignedCharArray
from vtkmodules.vtkRenderingCore import vtkRenderer

from thalweg.io.interrupts import uninterrupted
from thalweg.render.camera import Lens
from thalweg.render.gl.context import new_window, require_opengl
from thalweg.render.gl.gpu import Gpu, Size

Picture = NDArray[np.uint8]

#: VTK's OpenGL classes are not safe in two threads at once.
_drawing = threading.RLock()
_open: set["Canvas"] = set()
#: VTK and Mesa keep some memory for every context ever made, so a hidden window is used again.
_spare: dict[int, Any] = {}


class Painter(Protocol):
    def paint(self, lens: Lens, draft: bool) -> None:
        """Draws to the bound framebuffer. A `draft` is coarser, for a camera that is moving."""


class Canvas:
    def __init__(
        self, size: Size, make_painter: Callable[[Gpu, Any], Painter], *, on_screen: bool = False
    ) -> None:
        """`make_painter` also gets the VTK renderer that draws after the painter has."""
        #: Set when the owner is collected, which may be in the middle of another canvas's frame.
        self.is_abandoned = False
        self._process = os.getpid()
        self._job: tuple[Lens, bool] | None = None
        self._failure: Exception | None = None
        with _drawing:
            for canvas in [canvas for canvas in _open if canvas.is_abandoned]:
                canvas.close()
            self._on_screen = on_screen
            spare = None if on_screen else _spare.pop(self._process, None)
            self.window: Any = spare or new_window(on_screen=on_screen)
            self.window.SetSize(*size)
            self.window.SetWindowName("thalweg")
            self.renderer: Any = vtkRenderer(erase=False)
            self.window.AddRenderer(self.renderer)
            self.window.Render()  # makes the context
            self._gpu = Gpu(self.window)
            _open.add(self)
            self._painter: Painter | None = make_painter(self._gpu, self.renderer)
            self.renderer.AddObserver("StartEvent", self._paint)
            self.window.ReleaseCurrent()

    def draw(self, lens: Lens, *, draft: bool = False) -> None:
        with _drawing:
            self._render(lens, draft)
            self.window.ReleaseCurrent()

    def picture(self, lens: Lens, *, draft: bool = False) -> Picture:
        """Draws, and reads the RGBA pixels back, with the bottom row first."""
        width, height = lens.size
        pixels = vtkUnsignedCharArray()
        with _drawing:
            self._render(lens, draft)
            self.window.GetRGBACharPixelData(0, 0, width - 1, height - 1, 0, pixels, 0)
            self.window.ReleaseCurrent()
        rows: Picture = vtk_to_numpy(pixels).reshape(height, width, 4)
        return rows

    def _render(self, lens: Lens, draft: bool) -> None:
        require_opengl()
        if tuple(self.window.GetSize()) != lens.size:
            self.window.SetSize(*lens.size)
        self._job = lens, draft
        self.window.MakeCurrent()
        with uninterrupted():  # VTK ends the process if Ctrl-C lands in one of its callbacks
            self.window.Render()
        failure, self._failure = self._failure, None
        if failure:
            raise failure

    def _paint(self, *_: object) -> None:
        # VTK would print an exception that its callback raised, and carry on.
        try:
            if self._painter and self._job and self._job[0].size == tuple(self.window.GetSize()):
                with self._gpu.drawing_to(self.window.GetRenderFramebuffer(), self._job[0].size):
                    self._painter.paint(*self._job)
        except Exception as failure:
            self._failure = failure

    def abandon(self) -> None:
        self.is_abandoned = True

    def close(self) -> None:
        with _drawing:
            if self not in _open or self._process != os.getpid():
                return
            _open.remove(self)
            self._painter = None
            self.renderer.RemoveAllObservers()
            self.window.MakeCurrent()
            self._gpu.close()
            self.window.RemoveRenderer(self.renderer)
            if self._on_screen or self._process in _spare:
                self.window.Finalize()
            else:
                self.window.SetSize(1, 1)
                self.window.Render()  # gives its framebuffers back
                self.window.ReleaseCurrent()
                _spare[self._process] = self.window


@atexit.register
def _close_all() -> None:
    for canvas in list(_open):
        canvas.close()
    if window := _spare.pop(os.getpid(), None):
        window.Finalize()

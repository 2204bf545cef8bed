"""What every view can do: draw a picture, open a window, or live in a notebook."""

import sys
import weakref
from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np
from PIL import Image

from thalweg import checks
from thalweg.io.drafts import replacing
from thalweg.io.paths import PathLike, require_folder_for
from thalweg.render.arguments import LARGEST_PICTURE, picture_size
from thalweg.render.camera import Camera
from thalweg.render.gl.canvas import Canvas, Painter, Picture
from thalweg.render.gl.context import require_opengl
from thalweg.render.gl.gpu import Gpu, Size
from thalweg.render.ui.controls import Controls


class View(ABC):
    """What every 3-D view can do."""

    _camera: Camera
    _assignable: tuple[str, ...] = ()

    def __init__(self, size: Size) -> None:
        self._size = picture_size(size)
        self._canvas: Canvas | None = None
        self._widget: Any = None
        self._is_closed = False

    @abstractmethod
    def _painter(self, gpu: Gpu, renderer: Any) -> Painter: ...

    @abstractmethod
    def _refresh(self) -> None:
        """Takes in whatever has changed since the last picture."""

    def _controls(self) -> Controls:
        return Controls(self._camera)

    @property
    def camera(self) -> Camera:
        """Assign its attributes to move it."""
        return self._camera

    @property
    def size(self) -> Size:
        """The picture's width and height, in pixels."""
        return self._size

    def image(self, antialias: bool = True) -> Picture:
        """The present state, as height × width × 3 uint8. `antialias` takes 4 samples a pixel."""
        checks.flag("antialias", antialias)
        self._require_open()
        self._refresh()
        return np.array(self._picture(self._size, antialias))

    def save(self, path: PathLike) -> None:
        """Writes `image()` to a file, such as "lake.png" or "lake.jpg"."""
        path = require_folder_for(path)
        if Image.registered_extensions().get(path.suffix.lower()) not in Image.SAVE:
            raise ValueError(f"path must name a picture, such as a .png or a .jpg, not {path}")
        picture = Image.fromarray(self.image())
        with replacing(path) as draft:
            picture.save(draft, quality=90)

    def show(self, play: bool = True) -> None:
        """Shows the view live: in a notebook at once, or else in a window until it is closed."""
        checks.flag("play", play)
        self._require_open()
        if _is_in_notebook():
            self._display(play)
            return
        from thalweg.render.ui.window import run_window

        require_opengl(on_screen=True)
        self._drop_canvas()
        self._refresh()
        canvas = Canvas(self._size, self._painter, on_screen=True)
        try:
            run_window(canvas, self._controls(), play)
        finally:
            canvas.close()

    def close(self) -> None:
        """Frees the view's memory. Its model is left as it is."""
        self._is_closed = True
        if self._widget is not None:
            self._widget.close()
            self._widget = None
        self._drop_canvas()

    def _picture(self, size: Size, antialias: bool, draft: bool = False) -> Image.Image:
        self._require_open()
        factor = 2 if antialias and 2 * max(size) <= LARGEST_PICTURE else 1
        lens = self._camera._lens((factor * size[0], factor * size[1]))
        if self._canvas is None:
            self._canvas = Canvas(lens.size, self._painter)
            self._finalizer = weakref.finalize(self, self._canvas.abandon)
        pixels = self._canvas.picture(lens, draft=draft)
        picture = Image.frombytes("RGB", lens.size, pixels.data, "raw", "RGBX", 0, -1)
        return picture.reduce(factor) if factor > 1 else picture

    def _drop_canvas(self) -> None:
        if self._canvas is not None:
            self._finalizer.detach()
            self._canvas.close()
            self._canvas = None

    def _require_open(self) -> None:
        if self._is_closed:
            raise ValueError("this view is closed; make another")

    def _display(self, play: bool) -> None:
        checks.optional_module("anywidget", "jupyter")
        from thalweg.render.ui.widget import ViewWidget

        if self._widget is not None:
            self._widget.close()
        self._refresh()
        self._widget = ViewWidget(self._controls(), self._size, self._picture, play)
        self._widget.display()

    def _ipython_display_(self) -> None:
        from IPython.display import display

        if self._is_closed or not _is_in_notebook():
            print(repr(self))
            return
        try:
            self._display(play=False)
        except ImportError as error:
            checks.warn(f"this is a still picture; to be live, {error}")
            display(Image.fromarray(self.image()))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __setattr__(self, name: str, value: object) -> None:
        if not name.startswith("_") and name not in self._assignable:
            cure = checks.suggest(name, self._assignable) if self._assignable else "make another"
            raise AttributeError(f"{type(self).__name__} has no assignable {name!r}: {cure}")
        super().__setattr__(name, value)

    def __repr__(self) -> str:
        state = "closed" if self._is_closed else "show() opens it"
        return f"<{type(self).__name__}: {self._size[0]} × {self._size[1]}, {state}>"


def _is_in_notebook() -> bool:
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return hasattr(shell, "kernel")

"""Draws a box of voxels, by eye-aligned slices or by VTK's ray caster."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from vtkmodules.util.numpy_support import numpy_to_vtk
from vtkmodules.vtkCommonDataModel import vtkImageData, vtkPiecewiseFunction
from vtkmodules.vtkRenderingCore import vtkColorTransferFunction, vtkVolume

from thalweg.checks import Doubles
from thalweg.render.camera import Lens
from thalweg.render.gl.gpu import BLEND, CLIP_PLANES, DEPTH_TEST, Gpu, Shape, Target, Texture

METHODS = ("slices", "raycast")
_CORNERS = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])
_MOST_SAMPLES = 384


@dataclass(frozen=True, eq=False)
class Voxels:
    """A volume that absorbs light at `extinction` × alpha in each scene unit."""

    #: `[z, y, x, 4]` bytes of RGBA, or `[z, y, x, 1]` floats from 0 to 1 for `transfer`.
    values: NDArray[Any]
    #: 256 rows of RGBA, or None.
    transfer: NDArray[np.float32] | None
    extinction: float
    #: The low and the high corner.
    box: Doubles
    #: In a scene unit, however large the voxels; with too few, hard edges look stepped.
    fewest_samples: int = 160

    @property
    def voxel_size(self) -> Doubles:
        return np.asarray((self.box[1] - self.box[0]) / self.values.shape[2::-1])

    @property
    def sample_gap(self) -> float:
        """About one sample for each voxel along a ray."""
        voxel = np.prod(self.voxel_size) ** (1 / 3)
        return float(np.clip(voxel, 1 / _MOST_SAMPLES, 1 / self.fewest_samples))


class Slices:
    def __init__(self, gpu: Gpu) -> None:
        self._stack = Shape(gpu, "slices.vert", "slices.frag")
        self._textures = {"voxels": Texture(gpu), "transfer": Texture(gpu)}
        # Faint slices would round away in an 8-bit picture.
        self._blended = Target(gpu, floats=True)
        self._voxels: Voxels | None = None

    def draw(self, voxels: Voxels, behind: Target, lens: Lens, draft: bool) -> None:
        if voxels is not self._voxels:
            self._voxels = voxels
            self._textures["voxels"].upload(voxels.values)
            if voxels.transfer is not None:
                self._textures["transfer"].upload(voxels.transfer[None])
        size, gap = voxels.box[1] - voxels.box[0], voxels.sample_gap * (1 + draft)
        radius = float(np.linalg.norm(size)) / 2
        count = math.ceil(radius / gap)
        points = np.empty((2 * count, 4, 3))
        points[..., :2] = radius * _CORNERS
        points[..., 2] = gap * (np.arange(count, -count, -1)[:, None] - 0.5)  # the farthest first
        triangles = 4 * np.arange(2 * count)[:, None, None] + [[0, 1, 2], [0, 2, 3]]
        uniforms = lens.uniforms | self._textures
        uniforms |= {"boxCorner": voxels.box[0], "boxSize": size}
        uniforms |= {"sliceGap": gap, "extinction": voxels.extinction}
        with self._blended.drawing(lens.size):
            behind.copy_out()
            self._stack.set_mesh(points.reshape(-1, 3), triangles.reshape(-1, 3)).draw(
                uniforms,
                ["SCALAR"] * (voxels.transfer is not None),
                enable=(DEPTH_TEST, BLEND, *CLIP_PLANES),
                write_depth=False,
            )
        self._blended.copy_out(depth=False)


class RayCaster:
    """Sets up a VTK volume, which the canvas's renderer draws after the painter has finished."""

    def __init__(self, renderer: Any) -> None:
        from vtkmodules.vtkRenderingVolumeOpenGL2 import vtkOpenGLGPUVolumeRayCastMapper

        self._renderer = renderer
        self._mapper: Any = vtkOpenGLGPUVolumeRayCastMapper(auto_adjust_sample_distances=False)
        self._volume: Any = vtkVolume(mapper=self._mapper)
        self._voxels: Voxels | None = None
        renderer.AddVolume(self._volume)

    def draw(self, voxels: Voxels, behind: Target, lens: Lens, draft: bool) -> None:
        if voxels is not self._voxels:
            self._voxels = voxels
            self._load(voxels)
        self._mapper.SetSampleDistance(voxels.sample_gap * (1 + draft))
        camera = self._renderer.GetActiveCamera()
        camera.position, camera.focal_point, camera.view_up = lens.eye, lens.target, lens.axes[1]
        camera.view_angle, camera.clipping_range = lens.field_of_view, lens.clip_range
        behind.copy_out()

    def _load(self, voxels: Voxels) -> None:
        # Values on cells, not points, fill the box to its faces as the slices' texture does.
        values, parts = voxels.values, voxels.values.shape[-1]
        image: Any = vtkImageData(dimensions=[count + 1 for count in values.shape[2::-1]])
        image.origin, image.spacing = voxels.box[0], voxels.voxel_size
        image.GetCellData().SetScalars(numpy_to_vtk(values.reshape(-1, parts), deep=True))
        self._mapper.SetInputData(image)
        self._mapper.SetScalarModeToUseCellData()
        colors: Any = vtkColorTransferFunction()
        opacities: Any = vtkPiecewiseFunction()
        shares = np.linspace(0, 1, 256)
        table = np.outer(shares, [1, 1, 1, 1]) if voxels.transfer is None else voxels.transfer
        for value, (*rgb, alpha) in zip(shares * (255 if parts == 4 else 1), table, strict=True):
            colors.AddRGBPoint(value, *rgb)
            opacities.AddPoint(value, -math.expm1(-voxels.extinction * alpha * voxels.sample_gap))
        look = self._volume.GetProperty()
        look.SetIndependentComponents(parts == 1)
        look.SetColor(colors)
        look.SetScalarOpacity(opacities)
        for part in range(parts):
            look.SetScalarOpacityUnitDistance(part, voxels.sample_gap)
        look.SetInterpolationTypeToLinear()

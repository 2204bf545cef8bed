"""The user's own meshes."""

from typing import Any

import numpy as np
from vtkmodules.util.numpy_support import numpy_to_vtk, numpy_to_vtkIdTypeArray, vtk_to_numpy
from vtkmodules.vtkCommonCore import vtkPoints
from vtkmodules.vtkCommonDataModel import vtkCellArray, vtkPolyData
from vtkmodules.vtkCommonTransforms import vtkTransform
from vtkmodules.vtkFiltersCore import vtkPolyDataNormals, vtkTriangleFilter

from thalweg import checks
from thalweg.checks import Doubles, Triple


class Mesh:
    """A solid in a view. Assign its `position`, in metres, its `rotation` or its `color`."""

    __slots__ = (
        "_axes",
        "_centre",
        "_color",
        "_normals",
        "_points",
        "_position",
        "_rotation",
        "_triangles",
        "_wood",
    )

    def __init__(self, shape: Any, color: Any, position: Triple) -> None:
        self.color, self.position, self.rotation = color, position, (0, 0, 0)
        #: Half of each side, if it is a box with the grain of wood.
        self._wood: Triple | None = None
        triangles: Any = vtkTriangleFilter(pass_lines=False, pass_verts=False)
        triangles.SetInputData(_as_poly_data(shape))
        smoothed: Any = vtkPolyDataNormals(feature_angle=40)
        smoothed.SetInputConnection(triangles.GetOutputPort())
        smoothed.Update()
        surface = smoothed.GetOutput()
        if not surface.GetNumberOfPolys():
            raise ValueError("shape has no triangles; a mesh must be a surface")
        points = np.array(vtk_to_numpy(surface.GetPoints().GetData()), np.float64)
        #: The points are kept about their centre, where float32 can hold them.
        self._centre = (points.min(axis=0) + points.max(axis=0)) / 2
        self._points = points - self._centre
        self._normals = vtk_to_numpy(surface.GetPointData().GetNormals())
        self._triangles = vtk_to_numpy(surface.GetPolys().GetConnectivityArray()).reshape(-1, 3)

    @property
    def position(self) -> Triple:
        """The `(x, y, z)` that is added to the shape's own points."""
        return self._position

    @position.setter
    def position(self, value: Triple) -> None:
        self._position = checks.triple("position", value)

    @property
    def rotation(self) -> Triple:
        """`(roll, pitch, yaw)` in degrees, about x, y and z through the shape's own origin."""
        return self._rotation

    @rotation.setter
    def rotation(self, value: Triple) -> None:
        self._rotation = checks.triple("rotation", value, "three numbers (roll, pitch, yaw)")
        turn: Any = vtkTransform()
        for rotate, angle in zip(
            (turn.RotateZ, turn.RotateY, turn.RotateX), self._rotation[::-1], strict=True
        ):
            rotate(angle)
        self._axes: Doubles = np.array([turn.TransformVector(axis) for axis in np.eye(3)]).T

    @property
    def _look(self) -> object:
        """Changes when the mesh must be drawn again."""
        return self, self._position, self._axes.tobytes(), self._color

    @property
    def color(self) -> Any:
        return self._color

    @color.setter
    def color(self, value: Any) -> None:
        self._color = checks.color("color", value)


def _as_poly_data(shape: Any) -> Any:
    if hasattr(shape, "GetOutputDataObject"):
        shape.Update()
        shape = shape.GetOutputDataObject(0)
    if isinstance(shape, vtkPolyData):
        return shape
    if not isinstance(shape, tuple) or len(shape) != 2:
        raise TypeError(
            "shape must be (points, triangles), a vtkPolyData, or a VTK source or reader of one, "
            f"not {checks.brief(shape)}"
        )
    points, triangles = checks.array("points", shape[0]), checks.array("triangles", shape[1])
    for name, values in (("points", points), ("triangles", triangles)):
        if values.ndim != 2 or values.shape[1] != 3:
            raise ValueError(f"{name} must have shape (n, 3), not {values.shape}")
    checks.refuse("points", points, ~np.isfinite(points), "it must be finite")
    is_index = (triangles >= 0) & (triangles < len(points)) & (triangles == np.floor(triangles))
    checks.refuse("triangles", triangles, ~is_index, f"it must index the {len(points)} points")
    vertices: Any = vtkPoints()
    vertices.SetData(numpy_to_vtk(points, deep=True))
    cells: Any = vtkCellArray()
    cells.SetData(3, numpy_to_vtkIdTypeArray(triangles.astype(np.int64).ravel(), deep=True))
    return vtkPolyData(points=vertices, polys=cells)

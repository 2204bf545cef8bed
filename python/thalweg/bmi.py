"""The Basic Model Interface 2.0 to `ShallowWater`, for coupling it to other models."""

from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn

import numpy as np
from numpy.typing import NDArray

from thalweg import checks
from thalweg.checks import Doubles
from thalweg.models.shallow_water import ShallowWater
from thalweg.scene.forcing import Rain
from thalweg.scene_file.reader import Scene, read_scene

if TYPE_CHECKING:
    from bmipy import Bmi
else:
    Bmi = checks.optional_module("bmipy", "bmi").Bmi

__all__ = ["ShallowWaterBmi"]


class _Variable(NamedTuple):
    field: str
    units: str


# The bed comes first: edits are made in this order, and a level stands on the bed.
_VARIABLES = {
    "land_surface__elevation": _Variable("bed", "m"),
    "land_surface_water__depth": _Variable("depth", "m"),
    "land_surface_water_surface__elevation": _Variable("level", "m"),
    "land_surface_water_flow__x_component_of_velocity": _Variable("u", "m s-1"),
    "land_surface_water_flow__y_component_of_velocity": _Variable("v", "m s-1"),
    "atmosphere_water__rainfall_volume_flux": _Variable("rain", "m s-1"),
}
#: Names that are taken too, though CSDMS does not list them.
_ALIASES = {name.replace("_flow__", "__"): name for name in _VARIABLES if "_flow__" in name}
_MM_PER_HOUR = 3.6e6  # in 1 m/s


class ShallowWaterBmi(Bmi):
    """A `ShallowWater` behind the Basic Model Interface, set up by a scene file.

    Times are in seconds. Every variable is an input and an output, in SI units: a flat float64
    array over the cells' centres, row by row from the south-west. The rainfall falls on top of the
    scene's own forcing. No file is written. The names are CSDMS's Standard Names, version 0.8.
    """

    def __init__(self) -> None:
        self._scene: Scene | None = None
        self._rain: Rain | None = None
        self._rainfall: Doubles = np.zeros(0)
        #: For each array that `get_value_ptr` gave out: itself, and what it was last filled with.
        self._shared: dict[str, tuple[Doubles, Doubles]] = {}

    @property
    def _ready(self) -> Scene:
        if self._scene is None:
            raise RuntimeError("there is no model yet; call initialize() with a scene file")
        return self._scene

    @property
    def model(self) -> ShallowWater:
        """The model itself, for its budget, gauges, plots and `save`."""
        return self._ready.model

    def initialize(self, config_file: str) -> None:
        """Builds the model from a scene file, in TOML."""
        scene = read_scene(Path(config_file), threads=None)
        self.finalize()
        self._scene, self._rainfall = scene, np.zeros(scene.model.terrain.shape)

    def update(self) -> None:
        """Advances by the scene's `every` seconds, or without one by one stable step."""
        if every := self._ready.every:
            now, end = self.get_current_time(), self.get_end_time()
            self.update_until(min(now + every, end) if now < end else now + every)
            return
        self._take_edits()
        self.model.step()
        self._publish()

    def update_until(self, time: float) -> None:
        """Advances to exactly `time`, in seconds."""
        self._take_edits()
        self.model.run(time, progress=False)
        self._publish()

    def finalize(self) -> None:
        """Lets go of the model."""
        self._scene, self._rain, self._shared = None, None, {}

    def _standard(self, name: str) -> str:
        standard = _ALIASES.get(name, name) if isinstance(name, str) else name
        return checks.choice("variable", standard, self.get_output_var_names())

    def _variable(self, name: str) -> _Variable:
        return _VARIABLES[self._standard(name)]

    def _read(self, name: str) -> Doubles:
        field, model = self._variable(name).field, self.model
        if field in ("u", "v"):
            values = model.velocity.reshape(-1, model.bed.size)["uv".index(field)]
        else:
            values = self._rainfall if field == "rain" else getattr(model, field)
        return np.array(values, np.float64).ravel()

    def _write(self, name: str, flat: NDArray[Any]) -> None:
        field, model = self._variable(name).field, self.model
        if np.size(flat) != model.bed.size:
            raise ValueError(f"{name} needs {model.bed.size} values, not {np.size(flat)}")
        values = checks.array(name, flat).reshape(model.bed.shape)
        if field in ("u", "v"):
            velocity = model.velocity.copy()
            velocity.reshape(-1, *values.shape)["uv".index(field)] = values
            model.velocity = velocity
        elif field == "rain":
            rain = Rain(model.terrain._as_map(name, values, least=0) * _MM_PER_HOUR)
            model.forcing = [*(each for each in model.forcing if each is not self._rain), rain]
            self._rain, self._rainfall = rain, values
        else:
            setattr(model, field, values)

    def _take_edits(self) -> None:
        """Gives the model whatever was written into the arrays of `get_value_ptr`."""
        edited = [
            name
            for name in _VARIABLES
            if name in self._shared and not np.array_equal(*self._shared[name], equal_nan=True)
        ]
        for name in edited:
            self._write(name, self._shared[name][0])
        if edited:
            self._publish()

    def _publish(self) -> None:
        for name, (shared, filled) in self._shared.items():
            shared[:] = filled[:] = self._read(name)

    def _values(self, name: str) -> Doubles:
        self._take_edits()
        return self._read(name)

    def get_value(self, name: str, dest: NDArray[Any]) -> NDArray[Any]:
        dest.flat[:] = self._values(name).reshape(dest.size)
        return dest

    def get_value_ptr(self, name: str) -> NDArray[Any]:
        """An array that every update refills. What is written to it counts at the next call."""
        name = self._standard(name)
        if name not in self._shared:
            values = self._values(name)
            self._shared[name] = values, values.copy()
        return self._shared[name][0]

    def get_value_at_indices(
        self, name: str, dest: NDArray[Any], inds: NDArray[Any]
    ) -> NDArray[Any]:
        dest[:] = self._values(name)[inds]
        return dest

    def set_value(self, name: str, src: NDArray[Any]) -> None:
        self._take_edits()
        self._write(name, src)
        self._publish()

    def set_value_at_indices(self, name: str, inds: NDArray[Any], src: NDArray[Any]) -> None:
        values = self._values(name)
        values[inds] = src
        self.set_value(name, values)

    def get_component_name(self) -> str:
        return "thalweg shallow water"

    # bmipy declares these as tuples of one name.
    def get_output_var_names(self) -> tuple[str, ...]:  # type: ignore[override]
        is_profile = self._scene is not None and self.model.bed.ndim == 1
        return tuple(name for name, v in _VARIABLES.items() if not (is_profile and v.field == "v"))

    def get_input_var_names(self) -> tuple[str, ...]:  # type: ignore[override]
        return self.get_output_var_names()

    def get_input_item_count(self) -> int:
        return len(self.get_input_var_names())

    def get_output_item_count(self) -> int:
        return len(self.get_output_var_names())

    def get_var_grid(self, name: str) -> int:
        self._variable(name)
        return 0

    def get_var_type(self, name: str) -> str:
        self._variable(name)
        return "float64"

    def get_var_units(self, name: str) -> str:
        return self._variable(name).units

    def get_var_itemsize(self, name: str) -> int:
        return np.dtype(self.get_var_type(name)).itemsize

    def get_var_nbytes(self, name: str) -> int:
        return self.get_var_itemsize(name) * self.get_grid_size(0)

    def get_var_location(self, name: str) -> str:
        self._variable(name)
        return "node"

    def get_start_time(self) -> float:
        return 0.0

    def get_current_time(self) -> float:
        return self.model.time

    def get_end_time(self) -> float:
        return self._ready.until

    def get_time_units(self) -> str:
        return "s"

    def get_time_step(self) -> float:
        """The scene's `every`, or without one the step that `update` will take, in seconds."""
        if every := self._ready.every:
            return every
        self._take_edits()
        with self.model._locked() as core:
            return core.next_step()

    def _axes(self, grid: int) -> list[Doubles]:
        """The cells' centres, in the order of an array's axes."""
        if grid != 0:
            raise ValueError(f"the only grid is 0, not {grid}")
        terrain = self.model.terrain
        return [terrain.x] if terrain.y is None else [terrain.y, terrain.x]

    def get_grid_type(self, grid: int) -> str:
        self._axes(grid)
        return "uniform_rectilinear"

    def get_grid_rank(self, grid: int) -> int:
        return len(self._axes(grid))

    def get_grid_size(self, grid: int) -> int:
        return int(np.prod([len(axis) for axis in self._axes(grid)]))

    def get_grid_node_count(self, grid: int) -> int:
        return self.get_grid_size(grid)

    def get_grid_shape(self, grid: int, shape: NDArray[Any]) -> NDArray[Any]:
        shape[:] = [len(axis) for axis in self._axes(grid)]
        return shape

    def get_grid_spacing(self, grid: int, spacing: NDArray[Any]) -> NDArray[Any]:
        self._axes(grid)
        spacing[:] = np.flip(self.model.terrain.cell_size)
        return spacing

    def get_grid_origin(self, grid: int, origin: NDArray[Any]) -> NDArray[Any]:
        """The centre of the south-west cell, as (y, x) in metres."""
        origin[:] = [axis[0] for axis in self._axes(grid)]
        return origin

    def get_grid_x(self, grid: int, x: NDArray[Any]) -> NDArray[Any]:
        x[:] = self._axes(grid)[-1]
        return x

    def get_grid_y(self, grid: int, y: NDArray[Any]) -> NDArray[Any]:
        if self.get_grid_rank(grid) < 2:
            raise NotImplementedError("a 1-D grid has no y")
        y[:] = self._axes(grid)[0]
        return y

    def _not_on_this_grid(self, *arguments: Any, **keywords: Any) -> NoReturn:
        raise NotImplementedError("the grid is uniform and flat: it has no z, edges or faces")

    get_grid_z = get_grid_edge_count = get_grid_face_count = _not_on_this_grid
    get_grid_edge_nodes = get_grid_face_edges = _not_on_this_grid
    get_grid_face_nodes = get_grid_nodes_per_face = _not_on_this_grid

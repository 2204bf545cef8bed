"""Water on terrain."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from thalweg import _moved, exact, examples  # noqa: F401
from thalweg._core import SimulationError
from thalweg.drivers import Device, DeviceError, devices
from thalweg.models.budget import Budget
from thalweg.models.convergence import convergence
from thalweg.models.erosion.base import SoilBudget
from thalweg.models.erosion.droplets import DropletErosion
from thalweg.models.erosion.erode import erode
from thalweg.models.erosion.pipes import PipeErosion
from thalweg.models.load import load
from thalweg.models.shallow_water import ShallowWater
from thalweg.models.voxels.model import VoxelWater
from thalweg.scene.bodies import Box, Sphere
from thalweg.scene.boundaries import (
    Absorbing,
    Discharge,
    Level,
    Outflow,
    Periodic,
    Rating,
    Tide,
    Wall,
    Wave,
)
from thalweg.scene.clouds import Clouds
from thalweg.scene.forcing import (
    Coriolis,
    CurveNumber,
    Evaporation,
    Force,
    GreenAmpt,
    Infiltration,
    Pressure,
    Rain,
    Source,
    Wind,
)
from thalweg.scene.gridded import Gridded
from thalweg.scene.okada import okada
from thalweg.scene.regions import Circle, Line, Polygon
from thalweg.scene.series import Series
from thalweg.scene.stations import Stations
from thalweg.scene.structures import Breach, Bridge, Culvert, Gate, Pump, Weir
from thalweg.scene.terrain import Terrain
from thalweg.scene.tracers import Spill, Tracer
from thalweg.scene.uplift import Uplift
from thalweg.scene.voxels import LAVA, WATER, Drain, Spring

if TYPE_CHECKING:
    from thalweg.render.style import WaterStyle
    from thalweg.render.volume_view import VolumeView

__version__ = "0.1.0"

__all__ = [
    "LAVA",
    "WATER",
    "Absorbing",
    "Box",
    "Breach",
    "Bridge",
    "Budget",
    "Circle",
    "Clouds",
    "Coriolis",
    "Culvert",
    "CurveNumber",
    "Device",
    "DeviceError",
    "Discharge",
    "Drain",
    "DropletErosion",
    "Evaporation",
    "Force",
    "Gate",
    "GreenAmpt",
    "Gridded",
    "Infiltration",
    "Level",
    "Line",
    "Outflow",
    "Periodic",
    "PipeErosion",
    "Polygon",
    "Pressure",
    "Pump",
    "Rain",
    "Rating",
    "Series",
    "ShallowWater",
    "SimulationError",
    "SoilBudget",
    "Source",
    "Sphere",
    "Spill",
    "Spring",
    "Stations",
    "Terrain",
    "Tide",
    "Tracer",
    "Uplift",
    "VolumeView",
    "VoxelWater",
    "Wall",
    "WaterStyle",
    "Wave",
    "Weir",
    "Wind",
    "convergence",
    "devices",
    "erode",
    "exact",
    "examples",
    "load",
    "okada",
]

_ON_FIRST_USE = {"VolumeView": "render.volume_view", "WaterStyle": "render.style"}

if not TYPE_CHECKING:  # or a type checker would accept any name

    def __getattr__(name: str) -> Any:
        if name not in _ON_FIRST_USE:
            raise AttributeError(f"module 'thalweg' has no attribute {name!r}")
        return getattr(import_module(f"thalweg.{_ON_FIRST_USE[name]}"), name)

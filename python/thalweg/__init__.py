"""Water on terrain."""

from thalweg import exact, examples
from thalweg._core import SimulationError
from thalweg.models.budget import Budget
from thalweg.models.load import load
from thalweg.models.shallow_water import ShallowWater
from thalweg.scene.boundaries import Absorbing, Outflow, Periodic, Wall
from thalweg.scene.forcing import Force, Pressure, Rain, Source
from thalweg.scene.regions import Circle, Line, Polygon
from thalweg.scene.series import Series
from thalweg.scene.terrain import Terrain

__version__ = "0.1.0"

__all__ = [
    "Absorbing",
    "Budget",
    "Circle",
    "Force",
    "Line",
    "Outflow",
    "Periodic",
    "Polygon",
    "Pressure",
    "Rain",
    "Series",
    "ShallowWater",
    "SimulationError",
    "Source",
    "Terrain",
    "Wall",
    "exact",
    "examples",
    "load",
]

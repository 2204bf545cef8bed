"""Water on terrain."""

from thalweg import exact, examples
from thalweg._core import SimulationError
from thalweg.models.budget import Budget
from thalweg.models.load import load
from thalweg.models.shallow_water import ShallowWater
from thalweg.scene.boundaries import Absorbing, Discharge, Level, Outflow, Periodic, Wall, Wave
from thalweg.scene.forcing import (
    Coriolis,
    Evaporation,
    Force,
    GreenAmpt,
    Infiltration,
    Pressure,
    Rain,
    Source,
    Wind,
)
from thalweg.scene.regions import Circle, Line, Polygon
from thalweg.scene.series import Series
from thalweg.scene.terrain import Terrain

__version__ = "0.1.0"

__all__ = [
    "Absorbing",
    "Budget",
    "Circle",
    "Coriolis",
    "Discharge",
    "Evaporation",
    "Force",
    "GreenAmpt",
    "Infiltration",
    "Level",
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
    "Wave",
    "Wind",
    "exact",
    "examples",
    "load",
]

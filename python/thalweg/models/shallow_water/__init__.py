"""The shallow-water model, and what it records."""

from thalweg.models.shallow_water.model import ShallowWater

__all__ = ["ShallowWater"]

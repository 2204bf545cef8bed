"""The models that move soil."""

from thalweg.models.erosion.base import Erosion, Ground, SoilBudget

__all__ = ["Erosion", "Ground", "SoilBudget"]

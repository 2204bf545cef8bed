"""The models that move soil."""

from thalweg.models.erosion.base import SoilBudget

__all__ = ["SoilBudget"]

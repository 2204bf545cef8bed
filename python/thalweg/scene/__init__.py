"""Immutable descriptions of terrain, forcing and boundaries, which any model can use."""

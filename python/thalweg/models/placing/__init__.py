"""Checks a scene's things, and lays them on the grid as the core takes them."""

"""Rasters in and out. These modules import rasterio, so import them only when a file is met."""

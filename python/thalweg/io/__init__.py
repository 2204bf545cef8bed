"""Files: the run file, rasters and tables. Nothing here knows about scenes or models."""

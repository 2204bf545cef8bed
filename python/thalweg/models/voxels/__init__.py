"""Water and lava in voxels."""

"""The view of a world of voxels."""

"""The real-time view. It is VTK with our own GLSL, and is imported on first use."""

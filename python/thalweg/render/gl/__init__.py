"""OpenGL through VTK: contexts, windows, textures and programs."""

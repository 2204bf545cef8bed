"""Writes a model's run file, from one process or from strips on several."""

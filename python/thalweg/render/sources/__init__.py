"""Snapshots to draw, from a running model or a run file."""

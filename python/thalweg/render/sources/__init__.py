"""Snapshots to draw, from a running model or a run file."""

from thalweg.render.sources.base import ModelSource, Snapshot, Source

__all__ = ["ModelSource", "Snapshot", "Source"]

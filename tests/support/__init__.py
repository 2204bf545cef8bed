"""Scenes and measures that the tests and the benchmarks share."""

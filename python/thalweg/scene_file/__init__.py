"""Scene files: a model and its run in TOML."""

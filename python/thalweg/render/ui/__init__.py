"""Where pictures go: a window, a notebook or a film."""

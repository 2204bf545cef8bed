"""The maps of a water model's maxima and arrival time."""

MAXIMA = ("max_depth", "max_level", "max_speed", "max_depth_speed", "arrival_time")


class NotRecordedError(AttributeError, ValueError):
    """A field that the model was not asked to record."""

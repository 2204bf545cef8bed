"""Pictures of fields and gauges, with matplotlib."""

from thalweg.plot.fields import plot_field
from thalweg.plot.gauges import plot_gauges

__all__ = ["plot_field", "plot_gauges"]

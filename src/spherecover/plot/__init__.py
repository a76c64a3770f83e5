"""Pictures on matplotlib axes. They need the ``report`` extra.

Each function draws on the axes that it is given, or on the current ones, and returns them. It uses
only the public side of a model, so it works for all three classifiers.
"""

from spherecover.errors import needs_extra

with needs_extra("report"):
    from spherecover.plot.charts import accuracy_curve, confusion
    from spherecover.plot.maps import class_map, doubt_map
    from spherecover.plot.plane import chains, covers

__all__ = ["accuracy_curve", "chains", "class_map", "confusion", "covers", "doubt_map"]

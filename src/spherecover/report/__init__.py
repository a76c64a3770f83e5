"""One HTML page about one fit. It needs the ``report`` extra.

The page is the run's ``Summary`` put through an auto-escaped template. It has no script, and its
pictures are embedded images of a bounded sample, so it works offline and stays small.
"""

from spherecover.errors import needs_extra

with needs_extra("report"):
    from spherecover.report.page import write_report

__all__ = ["write_report"]

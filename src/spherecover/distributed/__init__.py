"""Tables that outgrow one machine, on Dask: a Dask frame, or a folder of Parquet files.

There is no second algorithm here. One pass counts the labels, a second draws a bounded sample that
holds every class, and an ordinary ``CoverClassifier`` is fitted to that. Labelled rows that did
not fit in the sample reach the vote through its normal equations, which add up over partitions.
Each partition is then labelled on its own. Every task can be run twice, so recovery is Dask's.
"""

from spherecover.errors import needs_extra

with needs_extra("dask"):
    from spherecover.distributed.cluster import local_cluster
    from spherecover.distributed.folders import label_folder, predict_folder
    from spherecover.distributed.frames import label_frame, predict_frame

__all__ = ["label_folder", "label_frame", "local_cluster", "predict_folder", "predict_frame"]

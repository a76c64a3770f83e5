"""Files in and out: CSV, Excel, Parquet and ``.npy``.

Libraries do the decoding and the parsing. Our part is to find the table in the file and to keep
its cells as they were typed, so that the output repeats them. What a column means is decided
below, in ``columns``, for files and frames alike; only the target is cleaned here.

Every format is read as a run of ``Table`` blocks and written from one. Reading a file whole joins
the blocks, so streaming is no second code path.
"""

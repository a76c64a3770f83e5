"""The distance tile and its reductions: the only numba code.

Nearly all of the library's cost is distances from some points to many rows, reduced at once to a
few neighbours or a vote. So that operation is written once, as a tile that lives in vector
registers (``tile``, in the vocabulary of ``simd``), and no matrix of distances ever exists.

A search has three stages. ``panels`` packs the rows, in the order of a k-d ``tree``. ``sweep`` runs
the tile in float32 and shortlists the rows that rounding leaves in doubt. ``search`` settles those
in float64, so answers are exact and the same on every CPU. ``scan`` gives the same answers without
packing, where one side is few. ``neighbors`` and ``graph`` build on them, and ``units`` and
``product`` are the tile's inexact uses.

Python owns the loops over blocks, the threads and the memory (``threads``, ``blocks``). A kernel
makes one short pass and allocates nothing, so it compiles fast (``compiling``) and Ctrl-C is soon
heard.
"""

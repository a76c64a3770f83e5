"""The stated limits. Input past one is refused before any work is spent on it."""

MAX_CLASSES = 2_000
MAX_COLUMNS = 100_000
MAX_CELL_CHARACTERS = 1_000_000
MAX_LINE_CHARACTERS = 10_000_000

# Of a table that is read whole. `predict` streams, and takes any number of rows.
MAX_CELLS = 1_000_000_000

# A gzip file or a workbook may unpack to this many bytes, or to this multiple of its own size.
MAX_UNPACKED_BYTES = 200_000_000
MAX_UNPACKED_RATIO = 100

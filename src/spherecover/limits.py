"""The stated limits. Input past one is refused before any work is spent on it."""

MAX_CLASSES = 2_000

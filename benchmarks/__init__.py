"""Benchmarks. Each module is one command, ``make bench-NAME``, and prints Markdown tables."""

"""Play the person who labels: fill in the true species in a round that ``suggest`` wrote.

Usage: ``python examples/fill_in.py round-1.csv``
"""

import sys
from pathlib import Path

import polars as pl

FIRST_ROW = 2  # the spreadsheet's row 1 is the header

species = pl.Series((Path(__file__).parent / "survey-species.txt").read_text("utf-8").split())
questions = pl.read_csv(sys.argv[1], infer_schema=False)
positions = questions["row"].cast(int) - FIRST_ROW
questions.with_columns(Species=species[positions]).write_csv(sys.argv[1])

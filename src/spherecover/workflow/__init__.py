"""The labelling loop: which rows to label, how good the result is, and which labels to doubt.

Everything here uses only the public side of an estimator, and returns plain records. The commands,
the pictures and the report show those same records, so they cannot disagree with Python.
"""

"""The methods, as functions on plain arrays.

They validate nothing and keep no state: rows are finite floats, class codes run from 0, and -1 is
a row with no label. Each file is one stage, so that it can be read beside its description. The
paper's method is ``sphere``, ``covers`` and ``chain``, with ``order`` for what the paper leaves to
chance. The other files are the default classifier's.
"""

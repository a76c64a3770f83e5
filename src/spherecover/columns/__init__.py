"""What each column means, and the saved schema that turns a table into a matrix.

Every input takes one road, so that Python and the commands decide alike: ``frames`` makes it an
array or a polars frame, ``cells`` reads text as numbers, dates and booleans, ``meaning`` says
what each column is for, ``ids`` and ``leaks`` say which to leave out, ``schema`` records that and
encodes, and ``scaling`` makes the features comparable. A fit takes that road once. A decision rests
on the set of a column's values, never on their order. Text is parsed once for each distinct cell,
and a column of plain numbers skips the parsing altogether.
"""

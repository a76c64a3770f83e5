"""The three classifiers, their labels and the model file.

``base`` is the only way in and out: it turns tables into scaled rows, labels into codes, and codes
back into labels. A classifier adds the few steps on plain arrays that ``method`` lists, and they
call ``learning``. All that it needs for new rows is one named tuple, and ``archive`` saves any such
tuple by its type hints, so no classifier has file code of its own.
"""

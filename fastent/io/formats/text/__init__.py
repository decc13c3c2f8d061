"""Text tables.

`decoding` gives a file's text. `dialect` finds how its numbers are written, `cells` where they
stand, and `grid` parses them. `header` reads the lines above them, `leading_rows` looks for a
header among them, and `table` makes recordings of it all.
"""

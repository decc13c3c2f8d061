"""Files to frames, and tables to files.

`reader` finds and opens files through `formats`, each as a list of `Recording`s. `inputs` cuts
those into frames, `bulk` turns frames into rows a chunk at a time, and `tables` writes the rows.
"""

"""Draws predictions, for the page, the image files and the notebook.

Every shape, colour and word is made here, in Python, for a protein as one endless row. What depends on the width of
a row is left as a slot in a template. ``typeset.py`` fills the slots for files, and ``typeset.js`` for a window.
"""

"""Draws predictions. One SVG geometry serves the page, the image files and the notebook."""

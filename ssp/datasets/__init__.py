"""Labelled chains from structures, and their homology."""

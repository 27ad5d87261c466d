"""Targets, records, predictions and errors: the values that every other package passes around. No input or output."""

"""Sends one pass of predictions to files, folders and standard output."""

"""Readers of sequences, alignments, labelled tables and predictions."""

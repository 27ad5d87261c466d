"""Prediction from a multiple sequence alignment, by pooling the predictions of its homologues."""

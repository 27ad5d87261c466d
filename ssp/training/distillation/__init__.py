"""Distilling the compact encoder from an ESM-2 model."""

"""Protein chains from PDB and mmCIF files."""

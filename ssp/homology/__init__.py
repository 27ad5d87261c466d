"""Finding relatives with MMseqs2, and keeping them apart."""

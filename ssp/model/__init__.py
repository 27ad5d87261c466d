"""The ensemble, the model, its file, the catalogue, and pooling over alignments."""

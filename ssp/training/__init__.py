"""Training the ensemble on labelled chains, and pretraining the compact encoder."""

"""Files that appear whole or not at all, the overwrite guard, and the HDF5 container."""

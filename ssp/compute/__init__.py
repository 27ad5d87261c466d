"""Devices, the CPU engine, threads, Dask, and the batches and pieces that they work on."""

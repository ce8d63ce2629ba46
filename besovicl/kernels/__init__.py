"""Numba kernels: arrays in, arrays out. A kernel and its callees share a file, or the cache would go stale."""

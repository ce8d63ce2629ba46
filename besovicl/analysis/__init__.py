"""Gram matrices, their spectra, sup-norm growth, projection and fits."""

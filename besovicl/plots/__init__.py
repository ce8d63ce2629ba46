"""Matplotlib functions that draw on an `ax`."""

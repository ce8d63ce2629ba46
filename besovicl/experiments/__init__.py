"""Experiments that hold measured risks against the theory."""

"""Numeric columns from CSV, TSV and .npy files, as people save them."""

from besovicl.tables.reader import Table, read_table

__all__ = ["Table", "read_table"]

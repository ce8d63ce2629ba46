"""The paper: its printed statements, the audit, and its figures."""

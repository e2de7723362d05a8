"""Tables for telling one class from the rest. docs/tables.md states the rules."""

from samplesift.data.tables import read_dataset, read_rows, read_vectors

__all__ = ["read_dataset", "read_rows", "read_vectors"]

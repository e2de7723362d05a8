"""Tables as people have them, read into typed columns. docs/tables.md states the rules."""

from samplesift.imbalance.tables.dataset import Dataset, read_dataset
from samplesift.imbalance.tables.formats import read_frame
from samplesift.imbalance.tables.frame import Frame
from samplesift.imbalance.tables.rows import Rows, read_rows
from samplesift.imbalance.tables.vectors import Vectors, read_vectors

__all__ = [
    "Dataset",
    "Frame",
    "Rows",
    "Vectors",
    "read_dataset",
    "read_frame",
    "read_rows",
    "read_vectors",
]

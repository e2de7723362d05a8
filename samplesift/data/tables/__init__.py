"""Tables as people have them, read into typed columns. docs/tables.md states the rules."""

from samplesift.data.tables.dataset import Dataset, read_dataset
from samplesift.data.tables.formats import read_frame
from samplesift.data.tables.frame import Frame
from samplesift.data.tables.rows import Rows, read_rows
from samplesift.data.tables.vectors import Vectors, read_vectors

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

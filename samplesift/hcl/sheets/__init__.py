"""Ruled sheets of handwriting: finding the grid, and cutting out its cells."""

"""Recognisers: frozen records of arrays that rank the classes for a block of samples."""

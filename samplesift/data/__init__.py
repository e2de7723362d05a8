"""Data sets: reading them from files, encoding tables, finding copies and splitting."""

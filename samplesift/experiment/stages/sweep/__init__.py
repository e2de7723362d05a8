"""The table of a sweep. It is stored like a stage, and its settings are the rows that it shows."""

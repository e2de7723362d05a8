"""Learning from imbalanced tables: readers, boosted trees, SBAL, its rivals and statistics."""

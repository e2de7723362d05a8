"""Compare methods for imbalanced tables under cross-validation."""

"""Vector primitives for kernels."""

"""What compiled code is built from: the decorator, vectors, threads and matrix products."""

"""`train`: a recogniser on all the training samples, and how well it does."""

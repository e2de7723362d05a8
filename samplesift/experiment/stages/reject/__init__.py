"""`reject`: error against reject rate, and a model with a threshold that can be trusted."""

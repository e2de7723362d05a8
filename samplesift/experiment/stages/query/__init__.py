"""`query`: the samples to label next."""

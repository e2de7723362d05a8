"""`export`: the cleaned or selected samples of a run, in the form of its input."""

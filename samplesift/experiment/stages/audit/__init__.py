"""`audit`: the training samples whose labels are most likely wrong."""

"""Taking away from an image what is not writing."""

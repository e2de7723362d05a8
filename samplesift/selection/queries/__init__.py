"""Active learning: which samples to label next, and what the labels so far are worth."""

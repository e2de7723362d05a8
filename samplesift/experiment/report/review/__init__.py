"""`review.html`: one self-contained page on which samples are kept, relabelled or dropped."""

"""`sift`, our own method of selection. docs/selection.md describes it; `sifter` is its entry."""

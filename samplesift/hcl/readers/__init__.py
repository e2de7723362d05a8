"""Readers of handwriting and of ready features. docs/formats.md has the layouts and limits."""

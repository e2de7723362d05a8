"""Readers of the handwriting databases' own formats. docs/inputs.md has the layouts."""

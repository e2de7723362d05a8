"""Readers of the handwriting databases' own formats. docs/formats.md has the layouts."""

"""Synthetic Chinese handwriting, drawn from the centre lines of a typeface's strokes."""

from samplesift.hcl.synth.writers import draw_writer

__all__ = ["draw_writer"]

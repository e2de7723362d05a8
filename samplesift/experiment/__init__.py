"""Configs in, run folders out."""

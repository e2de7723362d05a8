"""From a source's settings to its samples."""

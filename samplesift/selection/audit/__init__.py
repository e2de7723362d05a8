"""The audit: wrong labels, outliers, copies, and classes that look like one."""

from samplesift.selection.audit.old import find_suspects

__all__ = ["find_suspects"]

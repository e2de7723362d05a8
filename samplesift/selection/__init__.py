"""Confidence, and what it is good for: selection, rejection and label audits."""

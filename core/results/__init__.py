"""Counts of labels, as tables, as sentences and as a report."""

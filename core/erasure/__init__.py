"""Erasing rows for good, from every file of a project."""

"""Errors, progress, files, locks and the log. Nothing here knows what a project is."""

"""Keeping what identifies a person out of the files that are made for someone else."""

"""Screening: finding all the documents of one label by reading the likeliest first."""

"""Statistics, clustering and key phrases, as plain functions on arrays and sets."""

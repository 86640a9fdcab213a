"""Plain functions on arrays and sets."""

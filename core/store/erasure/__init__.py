"""The SQL of an erasure."""

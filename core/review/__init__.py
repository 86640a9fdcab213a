"""Choosing what a person answers next: queues, batches and spot checks."""

"""The trainer process: a job folder in, a model folder out."""

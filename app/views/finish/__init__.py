"""Finish: how right the project is, letting the model label the rest, and checking its labels."""

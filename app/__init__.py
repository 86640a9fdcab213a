"""What a person touches: the window and the commands."""

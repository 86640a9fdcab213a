"""Charts and other figures, on screen and as files for a paper."""

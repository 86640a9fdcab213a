"""Everything that a person can tell the window to do. `table.py` lists it, and the other modules carry it out."""

"""Label trees as other programs keep them. `label_file.py` chooses among these."""

"""Record linkage: which rows of a new file the project has already, decided once for the whole file."""

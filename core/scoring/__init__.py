"""Running a project's encoder and model over its documents, and storing the results."""

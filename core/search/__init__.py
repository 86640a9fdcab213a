"""Finding a project's documents and labels."""

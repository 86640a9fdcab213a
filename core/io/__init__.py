"""Importing files into a project, and exporting from it. `formats` reads and writes the files themselves."""

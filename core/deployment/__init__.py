"""A model beyond its project: exporting it, starting from it, and training or running it elsewhere."""

"""Finding what identifies a person, in a text and among a table's columns. Nothing here uses the network."""

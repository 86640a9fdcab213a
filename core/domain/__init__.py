"""Labels, documents and decisions as plain values, and the rules that hold between them."""

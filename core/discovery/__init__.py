"""Topic discovery: proposing labels from the documents themselves."""

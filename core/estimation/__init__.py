"""What is true of the documents that nobody has answered, and letting the model label them."""

"""How good a model is, why it says what it does, and which answers are probably wrong."""

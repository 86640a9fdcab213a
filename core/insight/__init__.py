"""Why a model says what it does, how good it is, which labels are wrong, and whether it can do the rest."""

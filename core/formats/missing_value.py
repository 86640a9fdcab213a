"""R's mark for an empty cell."""

NA = "NA"


class MissingValue(str):
    """A cell that stands for no value. It keeps its spelling, since the table is given back as it came."""

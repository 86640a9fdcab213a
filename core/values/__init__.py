"""Reading the cells of a person's table as dates and numbers, for sorting and counting."""

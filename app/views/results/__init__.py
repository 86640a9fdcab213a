"""Results: counts by any column and over time, changes, drivers, sentiment, quotations, and the methods."""

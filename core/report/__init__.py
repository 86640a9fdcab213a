"""The report: findings in plain sentences, charts, tables and quotations, as HTML or as Word."""

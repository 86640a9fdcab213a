"""Other labelling tools' exports. Each is recognised by its columns, whichever format holds them."""

from rubricator.core.formats.columns import is_own_export
from rubricator.core.formats.record import Table
from rubricator.core.formats.tools import argilla, doccano, label_studio, prodigy, spacy


def adapted(table: Table) -> Table:
    """A tool's export as the user's own columns and a column of verdicts. Any other table comes back as it is."""
    if not is_own_export(table.columns):
        for adapt in (
            label_studio.adapt,
            label_studio.adapt_minimal,
            prodigy.adapt,
            argilla.adapt,
            spacy.adapt,
            doccano.adapt,
        ):
            if found := adapt(table):
                return found
    return table

"""Other labelling tools' exports. Each is recognised by its columns, whichever format holds them."""

from functools import partial

from rubricator.core.formats.native import is_own_export
from rubricator.core.formats.read_options import ReadOptions
from rubricator.core.formats.record import Table
from rubricator.core.formats.tools import argilla, doccano, label_studio, predictions, prodigy, screening, spacy


def adapted(table: Table, options: ReadOptions) -> Table:
    """A tool's export as the user's own columns and a column of annotations. Any other table comes back as it is."""
    named = options.label_columns
    if not is_own_export(table.columns):
        for adapt in (
            predictions.adapt,
            label_studio.adapt,
            partial(label_studio.adapt_minimal, named=named),
            prodigy.adapt,
            argilla.adapt,
            spacy.adapt,
            doccano.adapt,
            partial(screening.adapt, named=named),
        ):
            if found := adapt(table):
                return found
    return table

"""The lines that `predict` prints. Their labels are a model's, wherever they are read."""

from dataclasses import replace

from rubricator.core.formats.record import Table
from rubricator.core.formats.tools.adapting import converted, structured, without

TOOL = "Rubricator's predict"
_OF_THE_MODEL = ("scores", "branches", "evidence", "contributions")


def are_predictions(table: Table) -> bool:
    """Also once a script has dropped some keys, or saved the lines as a table."""
    columns = set(table.columns)
    if "labels" in columns and any(name.startswith("scores.") for name in columns):  # as a data frame flattens them
        return True
    if not {"labels", "scores"} <= columns:
        return False
    scores = (structured(cells.get("scores")) for cells in table.sample)
    return "branches" in columns or any(isinstance(each, dict) or str(each).startswith("{") for each in scores)


def adapt(table: Table) -> Table | None:
    if not are_predictions(table):
        return None
    own = {name for name in table.columns if name.partition(".")[0] in _OF_THE_MODEL} | {"file"}
    return replace(
        table,
        columns=[name for name in table.columns if name not in own],
        rows=lambda: converted(table.rows(), TOOL, lambda cells: without(cells, own)),
        tool=TOOL,
        label_columns=("labels",),
        by_machine=True,
        notes=(*table.notes, "These lines are a model's predictions, so their labels become machine labels."),
    )

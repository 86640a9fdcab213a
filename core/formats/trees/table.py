"""Labels in a table: as paths, with a column of parents, or with one column a level."""

from collections.abc import Iterator, Sequence

from rubricator.core.errors import RubricatorError
from rubricator.core.formats.cells import as_text, path_of
from rubricator.core.formats.columns import column_key, level_columns
from rubricator.core.formats.csv_format import unguard
from rubricator.core.formats.record import RowProblem, Table
from rubricator.core.labels import MAX_DEPTH, LabelPath, parse_path

NAME_HEADINGS = ("label", "labels", "path", "name", "child", "category", "class", "topic", "intent", "tag")
_PARENT_HEADINGS = ("parent", "parent id", "parent code", "category")
_NO_PARENT = ("0", "null", "none", "-")
_NOT_GUIDANCE = ("description", "id", "code", "colour", "color", "")
HEADINGS = (*NAME_HEADINGS, "description", "parent", "id")


def read(table: Table, file_name: str) -> Iterator[tuple[LabelPath, str]]:
    """Each label's path and description."""
    return ((path, description) for path, description, _ in read_codebook(table, file_name))


def read_codebook(table: Table, file_name: str) -> Iterator[tuple[LabelPath, str, str]]:
    """Each label's path, its description, and a guideline made of the other columns."""

    def entry(path: LabelPath, row: dict[str, str], used: Sequence[str]) -> tuple[LabelPath, str, str]:
        others = {column_key(each): each.strip() for each in table.columns}
        lines = [
            row[key] if key in ("guideline", "guidelines") else f"{heading[0].upper()}{heading[1:]}: {row[key]}"
            for key, heading in others.items()
            if row.get(key) and key not in (*used, *_NOT_GUIDANCE)
        ]
        return path, row.get("description", ""), "\n".join(lines)

    rows = []
    for row in table.rows():
        if isinstance(row, RowProblem):
            raise RubricatorError(f"Row {row.row} of {file_name} has {row.reason}.")
        rows.append({column_key(name): unguard(as_text(cell)).strip() for name, cell in row.cells.items()})
    keys = list(map(column_key, table.columns))
    name = next((each for each in NAME_HEADINGS if each in keys), None)
    if name in (None, "category", "class", "topic") and (levels := level_columns(keys)):
        yield from (entry(path, row, levels) for path, row in _by_level(rows, levels))
        return
    if name is None:
        raise RubricatorError(f"{file_name} has no column of labels. Head it 'label', or 'level 1', 'level 2'.")
    parent = next(
        (key for each in _PARENT_HEADINGS for key in keys if key.replace("_", " ") == each and key != name), ""
    )
    by_name = {column_key(row[key]): row for key in (name, "code", "id") for row in reversed(rows) if row.get(key)}

    def path(row: dict[str, str], depth: int = 0) -> LabelPath:
        if depth > MAX_DEPTH:
            raise RubricatorError(
                f"In {file_name}, '{row[name]}' is its own ancestor, or over {MAX_DEPTH} levels deep."
            )
        written = row.get(parent, "")
        above = by_name.get(column_key(written))
        written = "" if column_key(written) in _NO_PARENT else written
        return path_of(
            [
                *(path(above, depth + 1) if above and above is not row else parse_path(written)),
                *parse_path(row.get(name, "")),
            ]
        )

    yield from (entry(path(row), row, (name, parent)) for row in rows if row.get(name))


def _by_level(rows: list[dict[str, str]], levels: tuple[str, ...]) -> Iterator[tuple[LabelPath, dict[str, str]]]:
    """An empty cell before a name means the one above it, as in a sheet with merged cells."""
    path: LabelPath = ()
    for row in rows:
        names = [row.get(level, "") for level in levels]
        first = next((place for place, name in enumerate(names) if name), None)
        if first is not None:
            path = path_of([*path[:first], *names[first:]])
            yield path, row

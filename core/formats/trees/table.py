"""Labels in a table: as paths, with a column of parents, or with one column a level."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain

from rubricator.core.domain.labels import MAX_DEPTH, LabelPath, parse_path
from rubricator.core.formats.cells import ARROW, as_text, path_of, path_with_slashes
from rubricator.core.formats.column_guess import level_columns
from rubricator.core.formats.csv_format import unguard
from rubricator.core.formats.headings import column_key, describe_columns
from rubricator.core.formats.record import RowKind, RowProblem, Table
from rubricator.core.formats.trees.level_marks import with_arrows
from rubricator.core.util.errors import RubricatorError

NAME_HEADINGS = ("label", "labels", "path", "name", "child", "category", "class", "topic", "intent", "tag")
_OTHER_NAMES = tuple(map(re.compile, (r"(label|category|class|topic|tag|code)[ _]?name", "theme|term|title", "code")))
_PARENT = re.compile(r"^parent|parent$|^(broader|pid$|belongs|under$|super|child.of|sub\w+.of)")
_NO_PARENT = ("", "0", "-1", "null", "none", "nan", "root", "top", "-")
_RULE = re.compile(r":?-{2,}:?|:-:?")  # under the headings of a Markdown table
_NOT_GUIDANCE = ("description", "id", "code", "colour", "color", "")
OWN_HEADINGS = ("label", "description", "guideline")
HEADINGS = (*NAME_HEADINGS, "description", "parent", "id")


def read_codebook(table: Table, file_name: str, notes: list[str]) -> Iterator[tuple[LabelPath, str, str]]:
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
        if isinstance(row, RowProblem) and row.kind is not RowKind.REJECTED:
            continue
        if isinstance(row, RowProblem):
            raise RubricatorError(f"Row {row.row} of {file_name} has {row.reason}.")
        rows.append({column_key(name): unguard(as_text(cell)).strip() for name, cell in row.cells.items()})
    keys = list(map(column_key, table.columns))
    parents = [key for key in keys if _PARENT.search(key)]
    plain = [each for each in NAME_HEADINGS if each in keys]
    name = next(iter(plain + [key for heading in _OTHER_NAMES for key in keys if heading.fullmatch(key)]), None)
    levels = level_columns(keys)
    by_level = list(_by_level(rows, levels))
    others = [key for key in keys if key not in (name, *levels)]
    # Under any other heading, the parents are ids from another column, with gaps for the top level.
    by_content = (key for key in others if not all(row.get(key) for row in rows) and _id_column(rows, others, key))
    parent = next(chain(parents, [key for key in keys if key == "category" != name], by_content), "")
    id_key = _id_column(rows, others, parent)
    ends_in_the_name = all(path[-1] == row.get(name or "") for path, row in by_level) and "child" not in levels
    if levels and (name not in NAME_HEADINGS or name in ("category", "class", "topic") or ends_in_the_name):
        yield from (entry(path, row, (*levels, name or "", id_key, *parents)) for path, row in by_level)
        return
    if name is None:
        raise RubricatorError(
            f"{file_name} is a table with no column of labels. {describe_columns(table.columns)} "
            "Head one 'label', or head several 'level 1', 'level 2' and so on."
        )
    rows = [row for row in rows if row.get(name) and not _RULE.fullmatch(row[name])]
    is_own_export = tuple(keys) in (OWN_HEADINGS, OWN_HEADINGS[:2])  # in which a backslash is only itself
    for key in () if is_own_export else filter(None, (name, parent)):
        paths = with_arrows([row.get(key, "") for row in rows], notes)
        rows = [row | {key: written} for row, written in zip(rows, paths, strict=True)]
    by_name = {column_key(row[key]): row for key in (name, id_key) for row in reversed(rows) if row.get(key)}
    marks_levels = any(ARROW in row[name] or row.get(parent) for row in rows)
    names_in = path_with_slashes if marks_levels else parse_path

    def path(row: dict[str, str], depth: int = 0) -> LabelPath:
        if depth > MAX_DEPTH:
            raise RubricatorError(
                f"In {file_name}, '{row[name]}' is its own ancestor, or over {MAX_DEPTH} levels deep."
            )
        written = row.get(parent, "")
        written = written if written in by_name else re.sub(r"^(\d+)\.0$", r"\1", written)  # as pandas writes ids
        if (found := by_name.get(column_key(written))) and (found is not row or written == row.get(id_key)):
            above = () if found is row else path(found, depth + 1)
        elif column_key(written) in _NO_PARENT:
            above = ()
        elif written.isdigit() and parent != "category":
            raise RubricatorError(f"In {file_name}, '{row[name]}' has the parent '{written}', which is no row's id.")
        else:
            above = parse_path(written) if by_name.keys() & map(column_key, parse_path(written)) else names_in(written)
        whole = parse_path(row[name])
        return whole if above and whole[:-1] == above else path_of([*above, *names_in(row[name])])

    yield from (entry(path(row), row, (name, id_key, *levels, *parents, parent)) for row in rows)


def _id_column(rows: list[dict[str, str]], keys: list[str], parent: str) -> str:
    """Under any heading: the column of distinct values that holds most of the parents."""
    wanted = {row.get(parent, "").removesuffix(".0") for row in rows} - {*_NO_PARENT}
    values = {key: [row[key] for row in rows if row.get(key)] for key in keys if key != parent}
    found = {
        key: len(wanted & {value.removesuffix(".0") for value in each})
        for key, each in values.items()
        if len(set(each)) > 0.9 * len(each)
    }
    best = max(found, key=found.__getitem__, default="")
    return best if best and 2 * found[best] >= len(wanted) > 0 else ""


def _by_level(rows: list[dict[str, str]], levels: tuple[str, ...]) -> Iterator[tuple[LabelPath, dict[str, str]]]:
    """An empty cell before a name means the one above it, as in a sheet with merged cells."""
    path: LabelPath = ()
    for row in rows:
        names = [row.get(level, "") for level in levels]
        first = next((place for place, name in enumerate(names) if name), None)
        if first is not None:
            path = path_of([*path[:first], *names[first:]])
            yield path, row

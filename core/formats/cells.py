"""What one cell says: a text, an id, or some labels."""

import ast
import json
import re
import warnings
from collections.abc import Iterable, Sequence
from typing import Any, Self

from rubricator.core.domain.labels import LabelPath, checked_path, format_path, parse_path, path_key
from rubricator.core.formats.missing_value import MissingValue
from rubricator.core.util.errors import RubricatorError

ARROW = " > "
_SEPARATORS = re.compile(r"[;|]")
_SLASH = re.compile(r"(?<!\\)/")


class WrittenNumber(float):
    """A number that remembers its spelling, since the labels 1.10 and 1.1 differ."""

    written: str

    def __new__(cls, written: str) -> Self:
        number = super().__new__(cls, written)
        number.written = written
        return number


class OneLabel(str):
    """A text that names one label, whatever separators it holds."""


class DateText(str):
    """A cell that was a date or a time, in ISO 8601."""


class ErrorValue(str):
    """A spreadsheet's #N/A or the like, which is no text, label or id."""


def path_of(names: Iterable[Any]) -> LabelPath:
    """From names that are already apart, so that a slash in one is only a slash."""
    return checked_path(map(as_text, names))


def as_text(cell: Any) -> str:
    if isinstance(cell, list | dict | tuple):
        raise RubricatorError("a list or an object where text belongs")
    if isinstance(cell, ErrorValue):
        raise RubricatorError(f"the spreadsheet error {cell}")
    if isinstance(cell, WrittenNumber):
        return cell.written
    return cell if isinstance(cell, str) else "" if cell is None else json.dumps(cell)


def document_text(cell: Any) -> str:
    """A chat's export holds a message with links or bold words as a list of pieces."""
    if isinstance(cell, list) and any(isinstance(piece, dict) and "text" in piece for piece in cell):
        return "".join(as_text(piece.get("text") if isinstance(piece, dict) else piece) for piece in cell)
    return "" if isinstance(cell, MissingValue) else as_text(cell)


def path_with_slashes(written: str) -> LabelPath:
    """For a file that marks levels another way, so that a slash is part of a name."""
    return parse_path(_SLASH.sub(r"\\/", written))


def split_labels(cell: Any, separator: str | None = None) -> tuple[LabelPath, ...]:
    paths = (path_with_slashes(name) if ARROW in name else parse_path(name) for name in split_names(cell, separator))
    return tuple({path_key(path): path for path in paths if path}.values())


def split_names(cell: Any, separator: str | None = None) -> list[str]:
    """A list is taken item by item. Text is split at the separator, or at `;` and `|` if none is given."""
    if isinstance(cell, OneLabel) and not separator:
        return [cell]
    cell = cell.get("nodes", cell) if isinstance(cell, dict) else cell  # as GraphQL gives a list
    if not isinstance(cell, list):
        text = _name_of(cell).strip()
        cell = _bracketed(text)
        if cell is None:
            cell = text.split(separator) if separator else _SEPARATORS.split(text)
    return [name for name in map(_name_of, cell) if name.strip()]


def join_labels(paths: Sequence[LabelPath]) -> str:
    """The reverse of `split_labels`."""
    written = list(map(format_path, paths))
    if any(_SEPARATORS.search(path) or path.startswith("[") for path in written):
        return json.dumps(written, ensure_ascii=False)
    return "; ".join(written)


def _name_of(label: Any) -> str:
    """Trackers write a label as an object with its name, its colour and so on."""
    return as_text(label.get("name", label.get("title", label)) if isinstance(label, dict) else label)


def _bracketed(text: str) -> list[Any] | None:
    """A list as JSON or Python prints one, or as a person types one."""
    if not (text.startswith("[") and text.endswith("]")):
        return None
    try:
        items: list[Any] = json.loads(text, parse_float=WrittenNumber)
    except (ValueError, RecursionError):
        quoted = re.findall(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\"""", text)
        if not quoted or text[1:].lstrip()[0] not in "'\"":
            return re.split(r"[,;|]", text[1:-1]) if text.count("[") == 1 else None
        # Item by item, because NumPy prints a list without commas and Python would read that as one string.
        try:
            with warnings.catch_warnings(action="ignore"):
                items = [ast.literal_eval(item) for item in quoted]
        except (SyntaxError, ValueError) as error:
            raise RubricatorError("a list of labels that cannot be read") from error
    return [item.encode(errors="replace").decode() if isinstance(item, str) else item for item in items]

"""The sentiments of a document's labels in one cell: as an object, or as "Staff: positive; Waiting: negative"."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from rubricator.core.domain.labels import LabelPath, format_path, parse_path
from rubricator.core.domain.sentiment import Sentiment
from rubricator.core.formats.cells import as_text
from rubricator.core.util.errors import RubricatorError

_FORM = 'a sentiment must name its label, as in {"Service": "negative"} or Service: negative'


def sentiment_object(by_label: Mapping[LabelPath, Sentiment]) -> dict[str, str]:
    return {format_path(path): by_label[path].value for path in sorted(by_label)}


def join_sentiments(by_label: Mapping[LabelPath, Sentiment]) -> str:
    written = sentiment_object(by_label)
    if any(";" in path or path.startswith("{") for path in written):
        return json.dumps(written, ensure_ascii=False)
    return "; ".join(f"{path}: {sentiment}" for path, sentiment in written.items())


def names_labels(cell: Any) -> bool:
    """Whether it is meant as either form, and is no plain value such as "negative" or 4."""
    return isinstance(cell, dict | list) or (isinstance(cell, str) and ":" in cell)


def split_sentiments(cell: Any, labels: Sequence[LabelPath] = ()) -> dict[LabelPath, Sentiment]:
    """The reverse of both. Beside exactly one of `labels`, the sentiment alone will do."""
    found = {}
    for name, value in _pairs(cell):
        path = parse_path(as_text(name)) or (labels[0] if len(labels) == 1 else ())
        if not path:
            raise RubricatorError(_FORM)
        said = value.strip().lower() if isinstance(value, str) else json.dumps(value)
        if said not in list(Sentiment):
            raise RubricatorError(
                f"the sentiment '{said[:40]}' of {format_path(path)} is none of {', '.join(Sentiment)}"
            )
        found[path] = Sentiment(said)
    return found


def _pairs(cell: Any) -> list[Sequence[Any]]:
    if isinstance(cell, str) and cell.lstrip().startswith("{"):
        try:
            cell = json.loads(cell)
        except (ValueError, RecursionError) as error:
            raise RubricatorError(_FORM) from error
    if isinstance(cell, dict):
        return list(cell.items())
    if not isinstance(cell, list):
        return [part.rpartition(":")[::2] for part in as_text(cell).split(";") if part.strip()]
    if not all(isinstance(pair, list) and len(pair) == 2 for pair in cell):  # as Parquet gives a map
        raise RubricatorError(_FORM)
    return cell

"""Labels in JSON: doccano's list, or any flat list of names or of named objects."""

from collections.abc import Iterator

from rubricator.core.domain.labels import LabelPath, parse_path
from rubricator.core.formats.jsonl_format import decode
from rubricator.core.util.errors import RubricatorError

_MOST_WORDS = 8  # a longer text is a document


def read(text: str, file_name: str) -> Iterator[tuple[LabelPath, str]]:
    try:
        items = decode(text)
    except ValueError as error:
        raise RubricatorError(f"{file_name} is {error}.") from error
    for item in items if isinstance(items, list) else [None]:
        label = item if isinstance(item, dict) else {"name": item}
        names = [label[key] for key in ("name", "label", "text") if key in label]  # a document has two of them
        is_nested = any(value and (isinstance(value, list | dict) or "parent" in key) for key, value in label.items())
        if len(names) != 1 or not isinstance(names[0], str) or is_nested or len(names[0].split()) > _MOST_WORDS:
            raise RubricatorError(f'{file_name} is JSON, but no flat list of labels. Write it as ["A", "A/B"].')
        yield parse_path(names[0]), str(label.get("description") or "")

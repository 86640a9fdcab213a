"""Files of generated messages, where a later one brings a subject that no label covers."""

from corpus import messages, write_jsonl

from rubricator.core.formats.source import Source
from rubricator.core.io.importing import import_files


def with_new_subject(count, seed, *, new=True):
    """Praise is that subject. It is a fifth of the rows, or else left out."""
    rows = messages(count if new else count * 5 // 4, seed)
    return [
        row | {"labels": []} if row["labels"] == ["Praise"] else row
        for row in rows
        if new or row["labels"] != ["Praise"]
    ]


def bring_in(project, name, rows, *, answered=False):
    rows = rows if answered else [{"id": row["id"], "text": row["text"]} for row in rows]
    import_files(project, [Source(write_jsonl(project.folder.parent / f"{name}.jsonl", rows))], treat_as="new")

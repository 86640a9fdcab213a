import errno
import gc
import io
import json
import sys
import tempfile

import pytest

from rubricator.core.domain.documents import MAX_NOTE_LENGTH
from rubricator.core.formats import json_format
from rubricator.core.formats.workbook_writer import Sheet, write_workbook
from rubricator.core.util.errors import RubricatorError


@pytest.mark.parametrize(("limit", "layout"), [("MAX_LINE_CHARACTERS", "[{}]"), ("MAX_OBJECT_CHARACTERS", "{}")])
def test_a_json_item_may_be_as_long_as_its_limit_and_no_longer(read, monkeypatch, limit, layout):
    item = json.dumps({"text": "a", "more": "x" * 500})
    monkeypatch.setattr(json_format, "_PIECE", 64)
    monkeypatch.setattr(json_format, limit, len(item))
    assert read("a.json", layout.format(item)) == [(None, "a", [])]
    for longer in ("xx", "x" * 5000):
        with pytest.raises(RubricatorError, match=f"over {len(item)} characters"):
            read("a.json", layout.format(item.replace('"x', f'"{longer}')))


def test_json_as_python_writes_it_and_with_labels_far_down(read):
    items = [{"text": "x", "age": float("nan")}] * 1500 + [{"text": "y", "label": "a"}]
    assert read("a.json", json.dumps(items))[-1] == (None, "y", ["a"])


def test_an_imported_note_has_the_limit_of_a_typed_one(read):
    own = {"text": "a", "labels": [], "machine_labels": [], "state": "unseen"}
    lines = (json.dumps(own | {"reviewer_note": "n" * (MAX_NOTE_LENGTH + more)}) for more in (0, 1))
    assert read("a.jsonl", "\n".join(lines)) == [(None, "a", []), (2, "a note of over 10,000 characters")]


def test_a_workbook_that_cannot_be_written_fails_once_and_leaves_nothing(monkeypatch, tmp_path):
    class Full(io.BytesIO):
        def write(self, content):
            raise OSError(errno.ENOSPC, "No space left on device")

    complaints = []
    monkeypatch.setattr(sys, "unraisablehook", complaints.append)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with pytest.raises(OSError, match="No space"), Full() as out:
        write_workbook(out, Sheet("Documents", [["text"], ["a"]], {}))
    gc.collect()
    assert not complaints and not list(tmp_path.glob("openpyxl*"))

import pytest
from corpus import read_jsonl

from rubricator.core.domain.labels import format_path
from rubricator.core.formats.read_options import ReadOptions
from rubricator.core.formats.record import Record
from rubricator.core.formats.source import Source
from rubricator.core.io.exporting import export_file
from rubricator.core.io.importing import import_files


@pytest.fixture
def read(tmp_path):
    def records(name, content, **options):
        if content is not None:
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        rows = Source(tmp_path / name, ReadOptions(**options)).records()
        return [
            (row.id, row.text, list(map(format_path, row.labels))) if isinstance(row, Record) else (row.row, row.reason)
            for row in rows
        ]

    return records


@pytest.fixture
def imported(new_project, tmp_path):
    """What a new project exports after importing a file twice, the second time to no effect."""

    def lines(name, content=None, **options):
        if content is not None:
            (tmp_path / name).write_text(content, encoding="utf-8")
        project, source = new_project(labels={}), Source(tmp_path / name, ReadOptions(**options))
        import_files(project, [source])
        entry = project.journal.next_undo()
        assert import_files(project, [source]).added == 0 and project.journal.next_undo() == entry
        export_file(project, tmp_path / "exported.jsonl")
        return read_jsonl(tmp_path / "exported.jsonl")

    return lines

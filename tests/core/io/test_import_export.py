import csv
import itertools
import signal
import sys

import openpyxl
import pytest
from corpus import add, contents, ids_of, messages, read_jsonl, write_jsonl
from hypothesis import given, settings
from hypothesis import strategies as st
from sqlalchemy import event

from rubricator.core.domain.labels import format_path
from rubricator.core.formats.read_options import ReadOptions
from rubricator.core.formats.source import Source
from rubricator.core.io.exporting import export_file
from rubricator.core.io.importing import import_files
from rubricator.core.util.errors import Cancelled, RubricatorError


def counts(report):
    return report.added, report.updated, report.unchanged


def test_labels_become_decisions_of_their_annotator(new_project):
    project = new_project(labels={})
    add(project, [{"text": "a", "labels": ["X/Y"], "channel": "mail"}, {"text": "b", "labels": []}], annotator="team")
    first, second = project.documents
    assert (first.review.annotator, first.meta, second.state) == ("team", {"channel": "mail"}, "unseen")
    assert project.status()["labels"] == {"X": 0, "X/Y": 1}


def test_importing_again_adds_nothing_and_equal_texts_stay_apart(project):
    rows = [{"text": "same", "label": "Praise"}, {"text": "same"}, {"text": "other"}]
    assert counts(add(project, rows)) == (3, 0, 0)
    entry = project.journal.next_undo()
    assert counts(add(project, rows)) == (0, 0, 3)
    assert project.journal.next_undo() == entry


def test_two_files_that_number_their_rows_alike_do_not_overwrite_each_other(project):
    add(project, [{"id": 1, "text": "first"}])
    add(project, [{"id": 1, "text": "second"}])
    assert [(each.external_id, each.text) for each in project.documents] == [("1", "first"), ("1", "second")]


@pytest.mark.parametrize("annotator", [None, "colleague"])
def test_labels_for_known_documents_are_added_but_never_replace_a_decision_made_in_the_app(project, annotator):
    add(project, messages(2, labelled=False))
    project.review(1, ids_of(project, "Praise"))
    report = add(project, messages(2), annotator=annotator)
    assert [problem.row for problem in report.conflicts] == [1]
    assert [each.labels for each in project.documents] == [
        ids_of(project, "Praise"),
        ids_of(project, "Billing/Invoice"),
    ]


def test_a_single_label_project_rejects_a_row_with_two_branches(new_project):
    rows = [{"text": "a", "labels": ["Billing", "Billing/Refund"]}, {"text": "b", "labels": ["Praise", "Billing"]}]
    report = add(new_project(single_label=True), rows)
    assert (report.added, [problem.row for problem in report.rejected]) == (1, [2])


def test_a_cancelled_import_leaves_the_project_as_it_was(project):
    add(project, messages(3, labelled=False))
    before, entry = contents(project), project.journal.next_undo()

    def cancel_once_written(step):
        if project.documents.counts().documents > 3:
            raise Cancelled

    with pytest.raises(Cancelled):
        add(project, [*messages(1500), {"text": "x", "label": "New"}], progress=cancel_once_written)
    assert (contents(project), project.journal.next_undo(), project.journal.next_redo()) == (before, entry, None)


def test_one_broken_file_among_several_imports_nothing(project, tmp_path):
    (tmp_path / "broken.csv").write_text("text,label\n" + "fine,a\n" * 2000 + "x" * 20_000_000)
    sources = [Source(write_jsonl(tmp_path / "good.jsonl", messages(2))), Source(tmp_path / "broken.csv")]
    before = contents(project)
    with pytest.raises(RubricatorError, match=r"broken\.csv"):
        import_files(project, sources)
    assert contents(project) == before


AWKWARD = st.sampled_from([*"ab =+-@'\",;|/>\\[]\r\n\t\0\x0b\u2028\ufeff\uffffé中😀1", "_x000D_", "#N/A", "<r>"])
TEXTS = st.lists(AWKWARD | st.characters(codec="utf-8"), min_size=1, max_size=8).map("".join).filter(str.strip)
PATHS = st.lists(TEXTS, min_size=1, max_size=2).map(lambda names: format_path(tuple(names)))
ROWS = st.fixed_dictionaries(
    {
        "id": st.sampled_from(["007", "=1", "x y"]),
        "text": TEXTS,
        "labels": st.lists(st.sampled_from(["A/B", "A", "=C", "x;y", "[z]", "I\\/O"]) | PATHS, max_size=3),
        "meta": st.dictionaries(st.sampled_from(["state", "Text", "meta", "meta.x", "@channel"]), TEXTS, max_size=3),
    }
)


@settings(max_examples=8)
@given(st.lists(ROWS, min_size=3, max_size=6))
def test_export_then_import_loses_nothing(new_project, tmp_path, rows):
    project = new_project(labels={})
    add(project, rows)
    project.skip(1)
    project.review(2, frozenset())
    project.add_label("Later")
    export_file(project, tmp_path / "original.jsonl")
    for name in ("out.jsonl", "out.csv", "out.tsv.gz", "out.xlsx", "out.parquet"):
        export_file(project, tmp_path / name)
        copy = new_project(labels={})
        import_files(copy, [Source(tmp_path / name)])
        export_file(copy, tmp_path / "copy.jsonl")
        assert read_jsonl(tmp_path / "copy.jsonl") == read_jsonl(tmp_path / "original.jsonl")
        assert counts(import_files(project, [Source(tmp_path / name)])) == (0, 0, len(rows))


def test_no_exported_cell_is_a_formula(project, tmp_path):
    add(project, [{"id": "@a", "text": "=1+1", "label": "+b", "-c": "-2+3"}])
    export_file(project, tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        cells = list(itertools.chain(*csv.reader(file)))
    assert {"'@a", "'=1+1", "'+b", "'-c", "'-2+3"} <= set(cells)
    export_file(project, tmp_path / "out.xlsx")
    written = {
        cell.value: cell.data_type for row in openpyxl.load_workbook(tmp_path / "out.xlsx").active for cell in row
    }
    assert [written[text] for text in ("@a", "=1+1", "+b", "-c", "-2+3")] == ["s"] * 5


def test_parquet_keeps_the_types_of_a_users_columns_and_excel_refuses_what_it_cannot_hold(
    project, new_project, tmp_path
):
    metas = [{"n": 1, "x": 2.0, "mixed": None, "big": 2**70, "list": [{}]}, {"n": 2, "mixed": "1", "empty": ""}]
    add(project, [{"text": "a" * 40_000, "meta": meta} for meta in metas])
    export_file(project, tmp_path / "out.parquet")
    import_files(copy := new_project(), [Source(tmp_path / "out.parquet")])
    assert repr([sorted(each.meta.items()) for each in copy.documents]) == repr(
        [sorted(meta.items()) for meta in metas]
    )
    with pytest.raises(RubricatorError, match="Row 2 would have over 32,767"):
        export_file(project, tmp_path / "out.xlsx")
    assert not list(tmp_path.glob("*.xlsx")) + list(tmp_path.glob(".*"))


def test_a_failed_export_keeps_the_earlier_file(project, tmp_path):
    add(project, messages(2))
    target = tmp_path / "out" / "a.jsonl"
    target.parent.mkdir()
    target.write_text("earlier")
    with pytest.raises(RubricatorError, match="no model yet"):
        export_file(project, target, predictions=True)
    assert [path.read_text() for path in target.parent.iterdir()] == ["earlier"]


def test_an_exports_other_columns_can_be_chosen_and_an_untouched_one_changes_nothing(project, new_project, tmp_path):
    add(project, [{"text": "a", "label": "Praise", "gold": "Billing", "stars": 5}, {"text": "b", "label": "Praise"}])
    export_file(project, tmp_path / "out.csv")
    assert counts(import_files(project, [Source(tmp_path / "out.csv")])) == (0, 0, 2)
    other = new_project()
    import_files(other, [Source(tmp_path / "out.csv", ReadOptions(label_columns=("gold",)))], annotator="team")
    first, second = other.documents
    assert (first.labels, first.review.annotator, second.state) == (ids_of(other, "Billing"), "team", "unseen")


def test_a_file_that_drops_an_imported_label_is_told_that_it_stays(project):
    add(project, [{"text": "a", "label": "Praise"}])
    assert len(add(project, [{"text": "a", "label": "Billing"}]).conflicts) == 1
    assert project.documents.get(1).labels == ids_of(project, "Praise", "Billing")


def test_a_stopped_import_that_others_have_built_on_is_kept_and_can_be_finished(project):
    rows = [{"text": str(number), "label": "New"} for number in range(1200)]

    def edit_and_cancel(step):
        if project.documents.counts().documents:
            project.review(1, ids_of(project, "New", "Praise"))
            raise Cancelled

    with pytest.raises(RubricatorError, match="Run it again"):
        add(project, rows, progress=edit_and_cancel)
    add(project, rows)
    assert project.documents.counts().documents == 1200


@pytest.mark.skipif(sys.platform == "win32", reason="links and modes are POSIX's")
def test_an_export_goes_through_a_link_and_keeps_a_private_file_private(project, tmp_path):
    add(project, messages(1))
    (tmp_path / "real.jsonl").touch(mode=0o600)
    (tmp_path / "link.jsonl").symlink_to("real.jsonl")
    export_file(project, tmp_path / "link.jsonl")
    assert (len(read_jsonl(tmp_path / "real.jsonl")), (tmp_path / "real.jsonl").stat().st_mode & 0o777) == (1, 0o600)


@pytest.mark.parametrize("statement", ["BEGIN IMMEDIATE", "INSERT INTO source_rows", "UPDATE imports", "COMMIT"])
def test_ctrl_c_at_any_moment_and_again_during_the_rollback_leaves_the_project_as_it_was(project, statement, request):
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts with it ignored
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, earlier))
    before, seen = contents(project), []

    def interrupt(written):
        seen.append(written.startswith(statement))
        if sum(seen) > 1:  # and so at every later statement too
            signal.raise_signal(signal.SIGINT)

    writer = project.database._writer
    event.listen(writer, "after_cursor_execute", lambda _connection, _cursor, written, *_: interrupt(written))
    event.listen(writer, "commit", lambda _connection: interrupt("COMMIT"))
    with pytest.raises(KeyboardInterrupt):
        add(project, [*messages(2500, labelled=False), {"text": ""}, {"text": "x", "label": "New"}])
    assert (contents(project), project.rows.counts().rows, project.journal.next_undo()) == (before, 0, None)
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler

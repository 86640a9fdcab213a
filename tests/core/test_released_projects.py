"""Projects as each released format saved them. These files are never made again."""

import shutil
from datetime import datetime
from pathlib import Path

import openpyxl
import pytest
from corpus import contents, ids_of, read_jsonl
from survey_tables import given_back, read_table

from rubricator.core.discovery.topic_draft import TopicDraft
from rubricator.core.domain.filters import Filter
from rubricator.core.domain.label_words import words_of
from rubricator.core.formats.source import Source
from rubricator.core.inference.predicting import load_predictor
from rubricator.core.io.exporting import export_file
from rubricator.core.io.importing import import_files, read_like_earlier
from rubricator.core.io.original_export import export_original
from rubricator.core.model import Model
from rubricator.core.project import Project
from rubricator.core.review.spot_check import current_spot_check
from rubricator.core.search.document_search import find_documents
from rubricator.core.team.merging import merge
from rubricator.core.util.errors import RubricatorError

RELEASES = sorted((Path(__file__).parent / "releases").glob("*.zip"), key=lambda path: int(path.stem.partition("-")[2]))


@pytest.fixture(params=RELEASES, ids=lambda path: path.stem)
def released(request, tmp_path):
    shutil.unpack_archive(request.param, tmp_path / "old")
    with Project.open(tmp_path / "old" / "project") as project:
        project.set_setting("encoder", str(tmp_path / "old" / "encoder"))
        yield project


def test_it_exports_what_it_did_and_its_model_still_says_the_same(released, tmp_path):
    expected = read_jsonl(tmp_path / "old" / "export.jsonl")
    export_file(released, tmp_path / "now.jsonl", predictions=True)
    assert read_jsonl(tmp_path / "now.jsonl") == expected
    predictor = load_predictor(released.models_folder / released.models.active().id, released.encoder)
    for line, prediction in zip(expected, predictor.predict([line["text"] for line in expected]), strict=True):
        assert list(map(predictor.tree.path, prediction.suggestion.labels)) == line["suggested_labels"]


def test_its_journal_still_steps_and_newer_features_work_on_it(released):
    assert released.journal.redo().description == "Label document m1-2"
    assert released.documents.get(13).labels == ids_of(released, "Shipping/Delay")
    assert find_documents(released, Filter(search="m1-2", least_confidence=0.01)) == [13]
    (refund,), (praise,) = ids_of(released, "Billing/Refund"), ids_of(released, "Praise")
    before = released.models.suggestions([1])[1].scores
    released.labels.move(refund, praise)
    assert released.models.suggestions([1])[1].scores[praise] >= before[refund] > before[praise]
    while released.question(released.journal.question_of_next(undo=True) or 1).journal.undo():
        pass
    assert released.documents.counts().documents == 0


@pytest.mark.parametrize("released", RELEASES[:3], ids=lambda path: path.stem, indirect=True)
def test_an_earlier_format_takes_guidelines_and_labels_from_topics(released):
    assert len({*released.copies.keys(released.documents.ids()).values()}) > 1
    before = contents(released)
    (made,) = released.labels.add_from_topics({("Found",): [1, 2]})
    released.labels.change(made, guideline="For people")
    assert (released.labels.seeds(), released.tree()[made].guideline) == ({made: [1, 2]}, "For people")
    assert released.journal.undo() and released.journal.undo()
    assert contents(released) == before


@pytest.mark.parametrize("released", RELEASES[3:], ids=lambda path: path.stem, indirect=True)
def test_its_guidelines_seeds_and_topics_are_there(released):
    praise = released.tree().find(("Praise",))
    assert (praise.guideline, released.labels.seeds()) == ("Kind words.\nNot irony.", {praise.id: [5, 10]})
    assert len(TopicDraft.from_json(released.setting("topics")["scheme"]).topics) == 5


@pytest.mark.parametrize("released", RELEASES[2:], ids=lambda path: path.stem, indirect=True)
def test_its_exported_model_and_its_share_still_work(released, tmp_path):
    expected = read_jsonl(tmp_path / "old" / "export.jsonl")
    lines = Model(tmp_path / "old" / "exported").predict(line["text"] for line in expected)
    assert [line["labels"] for line in lines] == [line["suggested_labels"] for line in expected]
    (line,) = Model(tmp_path / "old" / "exported").predict(["please repay my order"], evidence=1)
    assert line["contributions"]["Billing/Refund"][0]["start"] == 7  # by occlusion, since its graph tells nothing
    report = merge(released, [tmp_path / "old" / "share.rubricator"])
    assert (report.answers, report.disputes) == ({"second": 1}, 1)
    assert released.documents.get(15).labels == ids_of(released, "Praise")


def test_its_imports_are_known_and_its_table_can_be_given_back(released, tmp_path):
    brought = (Filter(imported=(each.first_id, each.last_id)) for each in released.imports.all())
    assert [each for wanted in brought for each in find_documents(released, wanted)] == released.documents.ids()
    export_original(released, tmp_path / "own.jsonl")
    assert read_jsonl(tmp_path / "own.jsonl")[0]["text"] == released.documents.get(1).text


@pytest.mark.parametrize("released", RELEASES[4:], ids=lambda path: path.stem, indirect=True)
def test_its_workbook_and_its_spot_check_are_there(released, tmp_path):
    check = current_spot_check(released)
    assert not check.is_void and list(check.drawn.values()) == [ids_of(released, "Billing/Refund")]
    export_original(released, tmp_path / "own.xlsx", document_ids=check.waiting)
    _, row = openpyxl.load_workbook(tmp_path / "own.xlsx").active.values
    assert row[:7] == (datetime(2026, 3, 4), 7, "Money", "please repay my order", "Billing", "Refund", "machine")


@pytest.mark.parametrize("released", RELEASES[5:], ids=lambda path: path.stem, indirect=True)
def test_its_marked_words_are_there(released):
    assert words_of(released.tree().find(("Praise",))) == {"well done": True, "order": False}


@pytest.mark.parametrize("released", RELEASES[6:], ids=lambda path: path.stem, indirect=True)
def test_its_rows_its_deciders_and_its_table_given_back_are_there(released, tmp_path):
    sources, tree = released.status()["sources"], released.tree()
    assert (sources["person and machine"], sources["person, in bulk, partly decided"]) == (1, 1)
    assert released.rows.counts().blank == 1 and released.handed_out.by_colleague() == {"": 8, "third": 1}
    report = import_files(released, [read_like_earlier(released, tmp_path / "old" / "corrected.csv")[0]])
    (corrected,) = released.documents.named(["w4"])
    assert (report.added, report.updated, list(map(tree.path, corrected.labels))) == (0, 1, ["Shipping/Damage"])


@pytest.mark.parametrize("released", RELEASES[7:], ids=lambda path: path.stem, indirect=True)
def test_what_it_erased_stays_erased(released, tmp_path):
    report = import_files(released, [Source(tmp_path / "old" / "erased.csv")])
    assert (report.added, report.blank, report.erased) == (0, 0, 3)


@pytest.mark.parametrize("released", RELEASES[8:], ids=lambda path: path.stem, indirect=True)
def test_its_context_its_copies_and_its_non_answers_are_there(released):
    first, copy, other = released.documents.named(["c1", "c2", "c3"])
    assert released.copies.sizes([first.id, other.id]) == {first.id: 2, other.id: 1}
    assert (released.context_columns, copy.labels, copy.review.is_answer) == (["Question"], first.labels, False)
    assert released.rows.counts().non_answers == 1


@pytest.mark.parametrize("released", RELEASES[9:], ids=lambda path: path.stem, indirect=True)
def test_its_questions_and_its_sentiments_are_there(released):
    assert [(each.name, each.columns) for each in released.questions.all()[1:]] == [
        ("Urgency", ()),
        ("Asked", ("Question",)),
    ]
    assert [each.external_id for each in released.question("Asked").documents][:3] == ["c1", "c2", "c3"]
    urgency = released.question("Urgency")
    (document,), high = urgency.documents.named(["m0-0"]), urgency.tree().find(("High",)).id
    assert urgency.single_label and document.labels == {high}
    assert urgency.sentiments.of_documents([document.id])[document.id][high].given == "negative"


def test_importing_its_sources_again_brings_back_the_rows_that_it_dropped_and_doubles_none(tmp_path):
    """Format 6 dropped blank rows, joined rows into one, and let February's stock answers overwrite January's."""
    shutil.unpack_archive(Path(__file__).parent / "releases" / "tables" / "format-6.zip", tmp_path)
    january, february, tagged = (
        read_table(tmp_path / name) for name in ("january.xlsx", "february.xlsx", "tagged.csv")
    )
    with Project.open(tmp_path / "project") as project:
        assert given_back(project, 5, ".xlsx")[0] == january[0] and project.rows.counts().rows < 60
        with pytest.raises(RubricatorError, match="was imported"):
            export_original(project, tmp_path / "january.xlsx")
        for name in ("january.xlsx", "february.xlsx", "tagged.csv") * 2:
            report = import_files(project, [read_like_earlier(project, tmp_path / name)[0]])
        table = given_back(project, 9, ".xlsx")
        assert [row[:5] for row in table[:81]] == january + february[1:]
        assert [list(map(str, row[5:])) for row in table[81:]] == tagged[1:]
        assert (report.entry_id, project.documents.get(1).labels) == (None, ids_of(project, "Praise"))
        assert project.documents.counts().documents == sum(bool(row[4]) for row in table[1:81]) + 2


def test_a_model_with_views_and_a_context_gives_the_scores_that_it_gave(tmp_path):
    shutil.unpack_archive(Path(__file__).parent / "releases" / "models" / "manifest-4.zip", tmp_path)
    expected = read_jsonl(tmp_path / "scores.jsonl")
    texts, contexts = ([line[key] for line in expected] for key in ("text", "context"))
    for found, line in zip(Model(tmp_path / "exported").predict(texts, contexts=contexts), expected, strict=True):
        assert found["scores"] == pytest.approx(line["scores"], abs=1e-3)

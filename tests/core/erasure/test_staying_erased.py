"""No import, merge or restore brings an erased row back, and nobody else's row is kept out."""

import random

import pytest
from corpus import add, ids_of
from hypothesis import given, settings
from hypothesis import strategies as st
from survey_tables import bring, given_back, month_of_answers
from traces import erase_now

from rubricator.core.erasure.erasing import erase
from rubricator.core.erasure.plan import RowChoice, plan_erasure
from rubricator.core.formats.source import Source
from rubricator.core.io.exporting import export_file
from rubricator.core.io.importing import import_files
from rubricator.core.project import Project
from rubricator.core.store.backups import back_up, list_backups, restore
from rubricator.core.team.merging import merge
from rubricator.core.team.sharing import hand_back, hand_out, open_share

HEADINGS = ["date", "rating", "comment"]
IDS = {"none": lambda month, n: [], "numbered": lambda month, n: [str(n)], "own": lambda month, n: [f"R{month}-{n}"]}


def month(number, ids, count=40):
    return [[*IDS[ids](number, n), *row] for n, row in enumerate(month_of_answers(number, count), 1)]


def headings(ids):
    return ["id"] * (ids != "none") + HEADINGS


@settings(max_examples=15)
@given(st.sampled_from(list(IDS)), st.sampled_from([".csv", ".xlsx"]), st.integers(0, 10**6))
def test_the_same_file_a_cumulative_one_and_the_next_months(tmp_path_factory, encoder_folder, ids, ending, seed):
    header, may, june, july = headings(ids), month(5, ids), month(6, ids), month(7, ids)
    if ids == "numbered":
        june = [[str(int(row[0]) + len(may)), *row[1:]] for row in june]
    with Project.create(tmp_path_factory.mktemp("again") / "project", encoder=str(encoder_folder)) as project:
        bring(project, f"may{ending}", [header, *may])
        erase_now(project, document_ids=random.Random(seed).sample(project.documents.ids(), 5))
        left = given_back(project, len(header))
        report = bring(project, f"may{ending}", [header, *may])
        assert (report.added, report.erased, given_back(project, len(header))) == (0, 5, left)
        assert bring(project, "so far.csv", [header, *may, *june]).erased == 5
        assert bring(project, "july.csv", [header, *july]).erased == 0
        assert sorted(given_back(project, len(header))) == sorted([*left, *june, *july])


@pytest.mark.parametrize("ids", IDS)
def test_a_whole_import_stays_out_and_the_next_month_comes_in_whole(project, ids):
    may, june = ([headings(ids), *month(number, ids)] for number in (5, 6))
    bring(project, "may.csv", may)
    erase_now(project, imported=project.imports.all()[0])
    report = bring(project, "may.csv", may)
    assert (report.erased, report.blank, project.rows.counts().rows) == (40, 0, 0)
    assert bring(project, "june.csv", june).erased == 0 and given_back(project, len(june[0])) == june


def test_a_named_row_stays_out_even_among_new_rows_or_corrected(project):
    rows = [
        ["id", "Name", "comment"],
        *([f"R{n}", f"Person {'abcd'[n]}", f"answer {n} about the late evening ferry"] for n in range(4)),
    ]
    rows += [["R8", "Ines Vorlakin", "good"], ["R9", "Ines Vorlakin", ""]]
    bring(project, "may.csv", rows)
    erase_now(project, containing="vorlakin")
    assert bring(project, "other.csv", [each[1:] for each in (rows[0], *rows[-3:])], treat_as="new").erased == 2
    assert bring(project, "may.csv", [*rows[:5], ["R8", "I. Vorlakin", "very good"]], treat_as="update").erased == 1
    assert "Vorlakin" not in str(given_back(project, 3))


def test_an_earlier_export_and_a_restored_backup_do_not_bring_it_back(project, tmp_path):
    bring(project, "may.csv", [HEADINGS, *month(5, "none")])
    export_file(project, tmp_path / "all.jsonl")
    back_up(project.database.path)
    stock, long = (next(one.id for one in project.documents if (len(one.text) > 30) is side) for side in (False, True))
    erase(project.database.path, plan_erasure(project.database, RowChoice(document_ids=[stock, long])))
    left = project.documents.ids()
    project.close()
    restore(project.database.path, list_backups(project.database.path)[0])
    assert import_files(project, [Source(tmp_path / "all.jsonl")]).erased == 2 and project.documents.ids() == left


@pytest.mark.parametrize("id_of", [str, "p{}@mail.example".format])
def test_a_colleagues_answer_brings_nothing_back_and_goes_to_no_twin(project, tmp_path, id_of):
    add(
        project,
        [
            {"id": id_of(n), "text": text}
            for n, text in enumerate(["good", "good", "a long and private letter to the ward"], 1)
        ],
    )
    (share,) = hand_out(project, ["second"], tmp_path, overlap=0)
    with open_share(share.file, tmp_path / "theirs") as theirs:
        for document_id in (1, 3):
            theirs.review(document_id, ids_of(theirs, "Praise"))
        hand_back(theirs, tmp_path / "back.rubricator")
    erase_now(project, document_ids=[1, 3])
    for other in (tmp_path / "back.rubricator", theirs.folder, share.file):
        report = merge(project, [other])
        assert (report.added, report.answers) == (0, {}) and "stay erased: 2" in report.notes[0]
    assert [(each.id, each.labels) for each in project.documents] == [(2, frozenset())]

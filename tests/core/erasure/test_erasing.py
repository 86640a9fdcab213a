"""Erasing leaves no trace of a row, and loses nothing else."""

import random
import shutil
from contextlib import suppress
from itertools import count
from pathlib import Path

import pytest
from corpus import add, contents, ids_of, messages
from hypothesis import given, settings
from hypothesis import strategies as st
from survey_tables import bring, given_back
from tiny_encoder import WIDTH
from traces import cached_tokens, erase_now, files_with, listed_tokens

from rubricator.core.deployment.jobs import bring_back, save_job
from rubricator.core.diagnostics.project_check import check_folder
from rubricator.core.domain.filters import Filter
from rubricator.core.domain.label_words import words_of
from rubricator.core.erasure.erasing import erase, is_unfinished
from rubricator.core.erasure.plan import RowChoice, plan_erasure
from rubricator.core.formats.source import Source
from rubricator.core.io.exporting import export_file
from rubricator.core.io.importing import import_files
from rubricator.core.project import Project
from rubricator.core.review.spot_check import current_spot_check, start_spot_check
from rubricator.core.scoring.scorer import score_backlog
from rubricator.core.search.document_search import find_documents
from rubricator.core.store.backups import back_up, list_backups, restore
from rubricator.core.store.maintenance import keep_up
from rubricator.core.team.sharing import hand_out
from rubricator.core.training.options import TrainOptions
from rubricator.core.training.retrain import retrain
from rubricator.core.util.errors import Cancelled, ProjectInUse, RubricatorError
from rubricator.core.util.locks import WINDOW, holding
from rubricator.trainer.run import run_folder

PLANTED = ("vorlakin", "yumbrecht", "oxwhistle", "pendrazol", "case-jixolotl")
RELEASES = Path(__file__).parents[1] / "releases"


def with_a_person(project, others=40):
    """Three of the rows are theirs, so that models list their words. `zebra` is one token of the tiny encoder."""
    theirs = [
        {"id": f"case-jixolotl-{n}", "text": f"Vorlakin zebra {word} refund", "mail": "a@yumbrecht.example"}
        | {"labels": ["Billing/Refund"]}
        for n, word in enumerate(("money", "credit", "repay"))
    ]
    add(project, rows := [each | {"mail": "none"} for each in messages(others)] + theirs)
    (refund,), document_id = ids_of(project, "Billing/Refund"), others + 1
    project.mark(document_id, note="rang oxwhistle")
    project.mark(document_id, note="done")
    project.review(document_id, ids_of(project, "Praise"))
    project.labels.change(refund, words={"vorlakin": True, "money": True})
    assert add(project, [*rows[:-1], rows[-1] | {"text": f"{rows[-1]['text']} pendrazol"}]).updated == 1
    add(project, rows)
    project.set_setting("place", {"filter": {"search": "vorlakin"}})
    keep_up(project.database)


@pytest.mark.really_trains
def test_no_byte_and_no_token_is_left_after_each_recipe_and_backups(
    new_project, transformer_folder, encoder, trainer, as_json, log, tmp_path
):
    project = new_project(encoder=str(transformer_folder))
    with_a_person(project)
    for recipe in ("paper", "deep", "quick"):
        retrain(project, trainer, TrainOptions(recipe=recipe, epochs=None if recipe == "quick" else 1, force=True))
        back_up(project.database.path)
    score_backlog(project)
    restore_point = list_backups(project.database.path)[-1]
    project.close()
    restore(project.database.path, restore_point)
    zebra = encoder.splitter.tokenizer.token_to_id("zebra")
    assert {name.partition("/")[0] for name in files_with(PLANTED, project.folder)} >= {
        "project.db",
        "backups",
        "models",
    }
    assert zebra in cached_tokens(project, WIDTH)
    assert sum(zebra in listed_tokens(each) for each in project.models_folder.iterdir()) == 2

    assert as_json("erase", project.folder, "--containing", "VORLAKIN")["erased"] == 3

    assert not files_with(PLANTED, project.folder, log.parent)
    (model,) = project.models_folder.iterdir()
    assert project.models.active().examples == 40 and zebra not in listed_tokens(model) | cached_tokens(project, WIDTH)
    assert cached_tokens(project, WIDTH) and check_folder(project.folder) == []
    assert [each.counts() for each in list_backups(project.database.path)] == [(40, 40)] * 4
    assert words_of(project.tree().find(("Billing", "Refund"))) == {"money": True}
    assert len(find_documents(project, Filter(search="refund"))) == sum(
        "refund" in each.text for each in project.documents
    )


def test_other_edits_can_still_be_undone_and_redone(project):
    add(project, messages(6, labelled=False))
    project.review(1, ids_of(project, "Praise"))
    project.review(2, ids_of(project, "Praise"))
    project.bulk.add_label([1, 2, 3], *ids_of(project, "Shipping/Delay"))
    project.bulk.delete([2, 4])
    project.journal.undo()
    erase_now(project, document_ids=[2])
    assert project.journal.redo() and project.documents.ids() == [1, 3, 5, 6]
    undone = [entry.description for entry in iter(project.journal.undo, None)]
    assert [each.split()[0] for each in undone] == ["Delete", "Add", "Label", "Import"]
    while project.journal.redo():
        pass
    assert project.documents.get(1).labels == ids_of(project, "Praise", "Shipping/Delay")
    assert project.documents.counts().documents == 4 and check_folder(project.folder) == []


@settings(max_examples=12)
@given(st.integers(0, 10**6))
def test_a_project_after_an_erasure_steps_like_one_that_never_had_the_row(tmp_path_factory, encoder_folder, seed):
    def states(is_erased):
        chance = random.Random(seed)
        folder = tmp_path_factory.mktemp("journal") / "project"
        with Project.create(folder, labels={("A",): "", ("B",): ""}, encoder=str(encoder_folder)) as project:
            add(project, messages(5, labelled=False))
            for _ in range(10):
                one, some, label = chance.randint(1, 5), chance.sample(range(1, 6), 3), chance.randint(1, 2)
                some = [each for each in some if is_erased or each != 3]
                step = chance.choice(["review", "mark", "add", "delete"])
                with suppress(RubricatorError):  # that document is deleted
                    if step == "add":
                        project.bulk.add_label(some, label)
                    elif is_erased or one != 3:
                        {
                            "review": lambda: project.review(one, {label}),  # noqa: B023
                            "mark": lambda: project.mark(one, note=str(label)),  # noqa: B023
                            "delete": lambda: project.bulk.delete([one]),  # noqa: B023
                        }[step]()
            if is_erased:
                erase_now(project, document_ids=[3])
                assert check_folder(folder) == []
            seen = []
            while not seen or project.journal.undo():
                seen.append([(each.id, each.labels, each.note) for each in project.documents if each.id != 3])
            return seen

    assert states(is_erased=True) == states(is_erased=False)


def test_it_can_be_stopped_at_every_step_and_opening_the_project_finishes_it(project, tmp_path):
    with_a_person(project, others=10)
    back_up(project.database.path)
    expected = [each for each in project.documents if "zebra" not in each.text]
    project.close()
    for stop in count():
        shutil.copytree(project.folder, folder := tmp_path / f"stopped at {stop}")
        steps = count()

        def progress(_step):
            if next(steps) == stop:  # noqa: B023
                raise Cancelled

        with Project.open(folder) as copy:
            plan = plan_erasure(copy.database, RowChoice(containing="yumbrecht"))
        with suppress(Cancelled):
            erase(copy.database.path, plan, progress)
            break
        assert is_unfinished(folder)
        with Project.open(folder) as copy:
            assert list(copy.documents) == expected and list_backups(copy.database.path)[0].counts() == (10, 10)
        assert not files_with(PLANTED, folder)
    assert stop > 6


def test_a_dry_run_says_when_it_finished_a_stopped_erasure(project, command):
    def stop(_step):
        raise Cancelled

    with_a_person(project, others=10)
    dry_run = ("erase", project.folder, "--containing", "refund", "--dry-run")
    assert "Nothing was erased." in command(*dry_run)[1]
    with pytest.raises(Cancelled):
        erase(project.database.path, plan_erasure(project.database, RowChoice(containing="yumbrecht")), stop)
    assert "is now finished. Nothing else was erased." in command(*dry_run)[1]
    assert project.documents.counts().documents == 10


ROWS = [
    ["Id", "Name", "Phone", "Comment"],
    ["r1", "Zoë Müller", "07700 900123", "the ferry was late again today"],
    ["r2", "Ines Park", "", "good"],
    ["r3", "Zoë Müller", "", ""],
    ["r4", "Omar Reid", "", "the crew was kind to my mother"],
]


@pytest.mark.parametrize(
    ("choice", "left"),
    [
        ({"containing": "zoë  MÜLLER"}, ["r2", "r4"]),
        ({"containing": "07700-900 123"}, ["r2", "r3", "r4"]),
        ({"containing": "comment"}, ["r1", "r2", "r3", "r4"]),
        ({"ids": ["r3", "r4"]}, ["r1", "r2"]),
        ({"document_ids": [2]}, ["r1", "r3", "r4"]),
    ],
)
@pytest.mark.parametrize("name", ["may.csv", "may.xlsx"])
def test_rows_are_found_in_any_column_with_or_without_a_text(project, name, choice, left):
    bring(project, name, ROWS)
    assert erase_now(project, **choice).rows == 4 - len(left)
    assert [row[0] for row in given_back(project, 1)[1:]] == left
    assert project.rows.counts().rows == len(left)


def test_a_choice_that_may_be_a_slip_erases_nothing(project):
    for month in ("may", "june"):
        bring(
            project,
            f"{month}.csv",
            [["id", "text"], *([n, f"{month} {'ferry ' * n} was late again, sadly"] for n in (1, 2))],
        )
    for choice, cause in (
        ({"ids": ["9"]}, "No row has"),
        ({"ids": ["1"]}, "several people"),
        ({"containing": " a"}, "three"),
    ):
        with pytest.raises(RubricatorError, match=cause):
            erase_now(project, **choice)
    with holding(project.folder, WINDOW, "another window"), pytest.raises(ProjectInUse):
        erase_now(project, document_ids=[1])
    erase_now(project, ids=["1"], imported=project.imports.all()[1])
    assert (
        project.documents.ids() == [1, 2, 4]
        and erase_now(project, ids=["1"], imported=project.imports.all()[1]).rows == 0
    )


def test_hidden_rows_and_those_that_only_a_backup_holds_go_too(project):
    add(project, messages(3))
    add(project, [{"text": "Vorlakin came with an import that was undone"}])
    keep_up(project.database)
    back_up(project.database.path)
    project.journal.undo()
    add(project, [{"text": "a deleted letter from Vorlakin, with an address"}])
    project.bulk.delete(project.documents.ids()[-1:])
    plan = plan_erasure(project.database, RowChoice(containing="vorlakin"))
    assert [row.is_hidden for row in plan.shown] == [True]
    erase(project.database.path, plan)
    assert not files_with(PLANTED, project.folder) and list_backups(project.database.path)[0].counts() == (3, 3)


def test_a_whole_import_goes_with_its_name_and_headings_and_an_earlier_model_stays(project, trainer, tmp_path):
    add(project, messages(20))
    model = retrain(project, trainer)
    project.models.update(model, created_at="2020-01-01T00:00:00+00:00")
    before = contents(project)
    bring(project, "from vorlakin.csv", [["text", "oxwhistle"], ["a refund for yumbrecht", "x"], ["", "pendrazol"]])
    keep_up(project.database)
    assert erase_now(project, imported=project.imports.all()[-1]).rows == 2
    assert contents(project) == before and project.models.active().id == model.id
    assert not files_with(PLANTED, project.folder)
    with pytest.raises(RubricatorError, match="was imported"):
        export_file(project, tmp_path / "from vorlakin.csv")


def test_a_document_that_was_a_file_takes_its_name_along(project, tmp_path):
    (letters := tmp_path / "letters").mkdir()
    for name in ("vorlakin", "other"):
        (letters / f"{name}.txt").write_text(f"a letter of {len(name)} lines")
    import_files(project, [Source(letters)])
    erase_now(project, document_ids=[each.id for each in project.documents if "vorlakin" in each.external_id])
    assert not files_with(PLANTED, project.folder) and project.documents.counts().documents == 1


@pytest.mark.parametrize("release", ["format-3.zip", "format-6.zip"])
def test_the_backup_of_an_earlier_format_is_cleared_and_a_damaged_one_deleted(release, tmp_path):
    shutil.unpack_archive(RELEASES / release, tmp_path)
    with Project.open(tmp_path / "project") as project:
        (damaged := project.folder / "backups" / "replaced-20260101-000000.db").write_bytes(b"m0-3 " * 1000)
        documents, text = project.documents.counts().documents, project.documents.named(["m0-3"])[0].text
        assert erase_now(project, ids=["m0-3"]).damaged_backups == [damaged.name]
        assert not files_with([f"{text}"], project.folder)
        (backup,) = list_backups(project.database.path)
    restore(project.database.path, backup)
    with Project.open(project.folder) as restored:
        assert restored.documents.counts().documents == documents - 1 and check_folder(restored.folder) == []


def test_it_names_the_files_that_it_cannot_reach_and_refuses_an_earlier_job(project, tmp_path):
    with_a_person(project, others=20)
    export_file(project, tmp_path / "all.csv")
    (share,) = hand_out(project, ["second"], tmp_path)
    save_job(project, tmp_path / "job", TrainOptions())
    run_folder(tmp_path / "job")
    project.labels.change(*ids_of(project, "Praise"), guideline="Not what Vorlakin writes")
    reach = erase_now(project, containing="vorlakin").out_of_reach
    assert {(Path(each.path).name, each.kind) for each in reach.written} == {
        *(("all.csv", "export"), (share.file.name, "share"), ("job", "training job"))
    }
    assert (reach.sources, reach.labels) == (["rows.jsonl"], ["Praise"])
    with pytest.raises(RubricatorError, match="were erased after"):
        bring_back(project, tmp_path / "job")


def test_erasing_a_spot_checks_wrong_documents_does_not_raise_its_figure(new_project):
    project = new_project(single_label=True)
    add(project, messages(40), machine=True)
    check = start_spot_check(project, 9, random.Random(0))
    unanswered, *drawn = check.drawn
    wrong = {each: frozenset() for each in drawn[:2]}
    project.bulk.answer_spot_check({each: check.drawn[each] for each in drawn} | wrong, drawn_at_random=True)
    erase_now(project, document_ids=[unanswered, *wrong])
    assert current_spot_check(project).figure.value == 0.75


def test_a_topic_draft_loses_only_their_documents_and_phrases(project):
    add(project, [{"text": "Vorlakin ward was cold"}, {"text": "the ward was kind"}, {"text": "late bus"}])
    topics = [
        {
            "name": "Vorlakin & ward",
            "group": "",
            "phrases": ["vorlakin ward", "ward"],
            "document_ids": [1, 2],
            "second_ids": [1, 2],
        },
        {"name": "My buses", "group": "", "phrases": ["bus"], "document_ids": [3], "second_ids": []},
    ]
    project.set_setting("topics", {"scheme": {"topics": topics}})
    erase_now(project, document_ids=[1])
    assert project.setting("topics")["scheme"]["topics"] == [
        {"name": "Unnamed 1", "group": "", "phrases": ["ward"], "document_ids": [2], "second_ids": [2]},
        topics[1],
    ]

"""What is made for someone else holds only what they need."""

import json
import os
import shutil
import stat
import tempfile
from pathlib import Path

import numpy as np
import onnx
import pytest
from corpus import add, ids_of, messages, read_jsonl
from onnx import numpy_helper
from survey_tables import bring, read_table
from traces import files_with, listed_tokens

from rubricator.core.deployment.jobs import bring_back, save_job
from rubricator.core.deployment.model_export import export_model
from rubricator.core.formats.read_options import ReadOptions
from rubricator.core.formats.source import Source
from rubricator.core.formats.workbook_writer import Sheet, write_workbook
from rubricator.core.inference.held_out_scores import HeldOutScores
from rubricator.core.inference.training_record import TrainingRecord
from rubricator.core.io.exporting import export_file
from rubricator.core.io.importing import import_files
from rubricator.core.io.original_export import export_original
from rubricator.core.model import Model
from rubricator.core.project import Project
from rubricator.core.team.merging import merge
from rubricator.core.team.sharing import hand_back, hand_out, open_share
from rubricator.core.training.options import TrainOptions
from rubricator.core.training.retrain import retrain
from rubricator.core.util.errors import RubricatorError
from rubricator.trainer.run import run_folder

DETAILS = ("vorlakin", "yumbrecht", "900123")
LETTER = "refund for Vorlakin zebra at i@yumbrecht.example or 07700 900123"
TABLE = [
    ["Email", "Name", "Phone", "Ward", "Why", "Comment"],
    ["i@yumbrecht.example", "Ines Vorlakin", 7700900123, "Ward 3", "ask vorlakin", LETTER],
    ["o@yumbrecht.example", "Omar Vorlakin", "", "Ward 4", "", ""],
    ["a@mail.example", "Ada Reid", "", "Ward 3", "", "good"],
    ["b@mail.example", "Ben Cole", "", "Ward 4", "", "good"],
]
BY_EMAIL = ReadOptions(("Comment",), (), "Email")


def with_a_letter(project):
    """Two documents and a copy hold its rare words."""
    letters = [LETTER, LETTER, f"money, {LETTER}"]
    rows = [{"id": f"vorlakin-{n}", "text": text, "labels": ["Billing/Refund"]} for n, text in enumerate(letters)]
    add(project, rows + [each for each in messages(50) if each["labels"] != ["Billing/Refund"]])


def test_a_report_masks_its_quotations_and_can_swap_or_drop_them(project, trainer, as_json, tmp_path):
    with_a_letter(project)
    retrain(project, trainer)

    def quoted(*flags):
        found = as_json("report", project.folder, tmp_path / "report.html", *flags)["quotations"]
        return [each["text"] for each in found if each["label"] == "Billing/Refund"]

    masked = "refund for [name] zebra at [e-mail] or [number]"
    assert sorted(quoted("--dry-run")) == [f"money, {masked}", masked] and not (tmp_path / "report.html").exists()
    assert quoted("--without", "vorlakin-0") == [f"money, {masked}"]
    assert "[e-mail]" in (tmp_path / "report.html").read_text("utf-8") and not files_with(
        DETAILS, tmp_path / "report.html"
    )
    assert quoted("--no-quotations") == [] and "zebra" not in (tmp_path / "report.html").read_text("utf-8")


def test_a_report_does_not_count_by_a_column_of_people_unasked(project, as_json, tmp_path):
    bring(project, "may.csv", TABLE, ReadOptions(("Comment",), ()))
    project.remember("breakdown", {"column": "Name"})
    as_json("report", project.folder, tmp_path / "report.html")
    assert not files_with(DETAILS, tmp_path / "report.html")


def test_a_share_has_only_the_ticked_columns_and_no_id_that_identifies(project, tmp_path):
    bring(project, "may.xlsx", [row[:5] + row[5:] * (row[5] != LETTER) for row in TABLE], BY_EMAIL)
    with pytest.raises(RubricatorError, match="no column 'Age'"):
        hand_out(project, ["second"], tmp_path, columns=["Age"])
    (share,) = hand_out(project, ["second"], tmp_path, overlap=0, columns=["ward"])
    assert not files_with(["mail.example", "reid"], share.file)
    with open_share(share.file, tmp_path / "theirs") as theirs:
        assert [each.meta for each in theirs.documents] == [{"Ward": "Ward 3"}, {"Ward": "Ward 4"}]
        theirs.review(2, ids_of(theirs, "Praise"))
        hand_back(theirs, tmp_path / "back.rubricator")
    assert merge(project, [tmp_path / "back.rubricator"]).added == 0
    assert [(each.meta["Name"], bool(each.labels)) for each in project.documents] == [
        ("Ada Reid", False),
        ("Ben Cole", True),
    ]


def test_a_blind_share_of_a_screened_file_has_no_earlier_decision(project, tmp_path):
    note = 'RAYYAN-INCLUSION: {"first"=>"Excluded"}'
    bring(
        project,
        "rayyan.csv",
        [["key", "title", "abstract", "notes"], ["rayyan-1", "A trial", "It had ten arms.", note]],
    )
    (share,) = hand_out(project, ["second"], tmp_path, overlap=1, blind=True)
    assert share.documents == 1 and not files_with(["Excluded"], share.file)


@pytest.mark.parametrize("ending", [".xlsx", ".csv", ".parquet", ".jsonl"])
@pytest.mark.parametrize("export", [export_original, export_file])
def test_exports_are_exact_unless_they_are_masked(project, tmp_path, export, ending):
    bring(project, "may.xlsx", TABLE, BY_EMAIL)
    read = read_jsonl if ending == ".jsonl" else read_table
    export(project, target := tmp_path / f"out{ending}")
    assert LETTER in str(exact := read(target))
    export(project, target, masked=True)
    masked = read(target)
    assert len(masked) == len(exact) and "Ward 3" in str(masked) and "refund for [name] zebra" in str(masked)
    assert not any(word in str(masked).lower() for word in (*DETAILS, "reid", "mail.example"))


@pytest.mark.parametrize("export", [export_original, export_file])
def test_a_masked_export_does_not_come_back_as_a_correction(project, tmp_path, export):
    letter = "the refund that I was promised in the spring has not come, so ring 07700 900123"
    add(project, [*messages(20), {"id": "letter", "text": letter}])
    export(project, tmp_path / "masked.csv", masked=True)
    with pytest.raises(RubricatorError, match="is a masked export"):
        import_files(project, [Source(tmp_path / "masked.csv")])
    assert project.documents.named(["letter"])[0].text == letter


@pytest.mark.parametrize("recipe", ["quick", "deep", "paper"])
def test_an_exported_model_lists_no_rare_word(new_project, transformer_folder, encoder, trainer, tmp_path, recipe):
    project = new_project(encoder=str(transformer_folder))
    with_a_letter(project)
    # With this seed, tuning improves the four held-out answers, so the tuned weights are the ones that are kept.
    retrain(project, trainer, TrainOptions(recipe=recipe, seed=1, epochs=None if recipe == "quick" else 2))
    export_model(project, exported := tmp_path / "exported")
    zebra, quartz, late = map(encoder.splitter.tokenizer.token_to_id, ("zebra", "quartz", "late"))
    assert not files_with(DETAILS, exported)
    if recipe == "paper":
        assert files_with(["late"], exported) and not files_with(["zebra"], exported)
    else:
        assert listed_tokens(exported) & {zebra, late} == {late}
    if recipe == "deep":  # the rare token's embedding has moved as one that no document has
        from safetensors.numpy import load_file

        before = load_file(transformer_folder / "model.safetensors")["embeddings.word_embeddings.weight"]
        weights = onnx.load(exported / "encoder" / "model.onnx").graph.initializer
        after = next(numpy_helper.to_array(each) for each in weights if "word_embeddings" in each.name)
        moved = np.abs(after / before - np.median(after[quartz] / before[quartz])).max(1)
        assert moved[zebra] < 1e-5 < moved[late]


def test_so_does_a_model_of_an_earlier_release(tmp_path, encoder):
    shutil.unpack_archive(Path(__file__).parents[1] / "releases" / "format-6.zip", tmp_path)
    with Project.open(tmp_path / "project") as project:
        project.set_setting("encoder", str(tmp_path / "encoder"))
        export_model(project, tmp_path / "now")
        texts = {each.text for each in project.documents}
        own = listed_tokens(project.models_folder / project.models.active().id)
    tokens = [set(each) for each in encoder.splitter.token_ids(list(texts))]
    common = {token for token in own if sum(token in each for each in tokens) > 2}
    assert listed_tokens(tmp_path / "now") == common != own and Model(tmp_path / "now").predict(["refund"])[0]["labels"]


def test_so_does_the_vocabulary_of_an_earlier_paper_model(project, trainer, tmp_path):
    with_a_letter(project)
    add(project, [{"text": f"{word} zebra"} for word in ("late", "slow")])
    folder = project.models_folder / retrain(project, trainer, TrainOptions("lguided", "paper", epochs=1)).id
    project.journal.undo()
    HeldOutScores(**vars(HeldOutScores.load(folder)) | {"fewest_holders": 1}).save(folder)
    export_model(project, tmp_path / "now")
    assert files_with(["zebra"], folder) and not files_with(["zebra"], tmp_path / "now")
    assert Model(tmp_path / "now").predict(["late zebra"])[0]["labels"]


def test_a_job_has_no_rare_word_unless_asked_and_its_model_knows_the_true_texts(project, tmp_path):
    with_a_letter(project)
    save_job(project, tmp_path / "exact", TrainOptions(), exact_texts=True)
    save_job(project, job := tmp_path / "job", TrainOptions())
    assert files_with(DETAILS, tmp_path / "exact") == {"job.json"} and not files_with(DETAILS, job)
    assert json.loads((job / "job.json").read_bytes())["examples"][5]["text"].count(" ") > 2
    run_folder(job)
    record = TrainingRecord.load(project.models_folder / bring_back(project, job).id)
    assert all(record.matches(each.text) for each in project.documents)


@pytest.mark.skipif(os.name != "posix", reason="Windows has no such modes")
def test_only_its_owner_can_read_a_new_project(project, tmp_path):
    (tmp_path / "empty").mkdir(0o755)
    with Project.create(tmp_path / "empty", encoder=project.encoder) as other:
        assert [stat.S_IMODE(each.folder.stat().st_mode) for each in (project, other)] == [0o700] * 2


@pytest.mark.skipif(os.name != "posix", reason="Windows names the file, and deletes it with its process")
def test_a_workbook_being_written_has_no_file_in_the_temporary_folder(tmp_path, monkeypatch):
    (temporary := tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))

    def rows():
        yield from [["text"], *[[LETTER]] * 2000]
        assert not list(temporary.iterdir())

    with (tmp_path / "out.xlsx").open("wb") as out:
        write_workbook(out, Sheet("Documents", rows(), {}))
    assert len(read_table(tmp_path / "out.xlsx")) == 2001

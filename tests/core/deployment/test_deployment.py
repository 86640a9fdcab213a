"""Exporting a model, running it with nothing else, starting a project from it, and training jobs."""

import json
import os
import shutil
import subprocess
import sys
import tracemalloc
from dataclasses import replace
from pathlib import Path

import pytest
from corpus import add, ids_of, messages, read_jsonl, write_jsonl
from links import link_or_skip

from rubricator.app.cli import main
from rubricator.core.deployment.jobs import bring_back, save_job
from rubricator.core.deployment.model_export import export_model, start_from
from rubricator.core.diagnostics.project_check import check_project
from rubricator.core.formats.source import Source
from rubricator.core.inference.manifest import Manifest
from rubricator.core.inference.predicting import numbered_records
from rubricator.core.model import Model
from rubricator.core.project import Project
from rubricator.core.training.options import TrainOptions
from rubricator.core.training.retrain import retrain
from rubricator.core.training.versions import activate
from rubricator.core.util.errors import Cancelled, RubricatorError
from rubricator.trainer.run import run_folder

ROWS = [{"text": row["text"]} for row in messages(10, seed=1)]
_ALONE = """
import json, sys
def no_sockets(event, _arguments):
    assert not event.startswith("socket.") or event == "socket.gethostname", event
sys.addaudithook(no_sockets)
from rubricator.core.model import Model
lines = Model(sys.argv[1]).predict(json.loads(sys.argv[2]), evidence=2)
assert not {"torch", "PySide6", "sqlalchemy", "ray"} & set(sys.modules)
print(json.dumps(lines))
"""


@pytest.fixture
def run(capsys):
    def printed(*arguments, fails=False):
        with pytest.raises(SystemExit) as ending:
            main(list(map(str, arguments)))
        out, err = capsys.readouterr()
        assert bool(ending.value.code) == fails, err
        return err if fails else [json.loads(line) for line in out.splitlines()]

    return printed


@pytest.fixture
def texts(tmp_path):
    return write_jsonl(tmp_path / "texts.jsonl", ROWS)


@pytest.fixture(scope="module")
def original(tmp_path_factory, encoder_folder, trainer):
    """Reshaped since training. Its model is exported beside it. No test changes either."""
    with Project.create(tmp_path_factory.mktemp("delivery") / "[b]_desk", encoder=str(encoder_folder)) as project:
        add(project, messages(60))
        retrain(project, trainer)
        (refund,), (invoice,), (praise,) = (
            ids_of(project, each) for each in ("Billing/Refund", "Billing/Invoice", "Praise")
        )
        project.labels.change(refund, name="Back | *now*", description="<script>\n![x](http://host/x)")
        project.labels.merge(invoice, refund)
        project.labels.remove(praise)
        export_model(project, project.folder.parent / "model")
        yield project


@pytest.fixture
def exported(original, tmp_path):
    return shutil.copytree(original.folder.parent / "model", tmp_path / "model")


def reseal(folder, **changes):
    replace(Manifest.load(folder).sealed(folder), **changes).save(folder)


def test_an_exported_model_runs_alone_with_the_projects_scores(
    original, exported, run, texts, encoder_folder, tmp_path
):
    expected = run("predict", original.folder, texts, "--evidence", 2)
    assert expected[0]["labels"] == ["Billing/Back | *now*"] and expected[0]["evidence"]["Billing/Back | *now*"]
    assert run("predict", exported, texts, "--evidence", 2) == expected
    command = [sys.executable, "-c", _ALONE, exported, json.dumps([row["text"] for row in ROWS])]
    environment = os.environ | {"HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path)}
    assert json.loads(subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True).stdout) == expected
    written = b"".join(path.read_bytes() for path in exported.rglob("*") if path.is_file())
    for private in (str(encoder_folder), str(original.folder), messages(1)[0]["text"]):
        assert private.encode() not in written


def test_a_model_of_the_first_format_can_be_exported(tmp_path):
    shutil.unpack_archive(Path(__file__).parents[1] / "releases" / "format-1.zip", old := tmp_path / "old")
    with Project.open(old / "project") as project:
        project.use_encoder(str(old / "encoder"))
        export_model(project, tmp_path / "model")
    expected = read_jsonl(old / "export.jsonl")
    shutil.rmtree(old)
    lines = Model(tmp_path / "model").predict(line["text"] for line in expected)
    assert [line["labels"] for line in lines] == [line["suggested_labels"] for line in expected]


def test_the_card_has_the_figures_and_keeps_text_as_text(exported):
    card = (exported / "README.md").read_text(encoding="utf-8")
    assert card.startswith(r"# A model from \[b\]\_desk")
    assert r"| Billing/Back \| \*now\* | 24 | \<script\> \!\[x\](http\://host/x) |" in card
    assert "60 reviewed documents" in card and "Micro-F1" in card


def test_the_api_names_what_it_cannot_take(exported, tmp_path):
    model = Model(exported)
    assert "Shipping/Delay" in model.labels and model.predict([]) == []
    assert [line["id"] for line in model.predict(["", "half \ud83d"])] == ["1", "2"]
    for texts, message in (("one text", "list of texts"), (["a", None], "Text 2")):
        with pytest.raises(TypeError, match=message):
            model.predict(texts)
    with pytest.raises(RubricatorError, match="not an exported model"):
        Model(tmp_path)
    (exported / "labels.json").write_text("{}")
    with pytest.raises(RubricatorError, match=r"damaged labels\.json\. Get a fresh copy"):
        Model(exported)


def test_an_export_replaces_nothing_and_a_cancelled_one_leaves_nothing(original, exported, tmp_path):
    def cancel(step):
        if step.stage == "Checking the model":
            raise Cancelled

    with pytest.raises(RubricatorError, match="already exists"):
        export_model(original, exported)
    with pytest.raises(Cancelled):
        export_model(original, tmp_path / "out" / "model", cancel)
    assert not list((tmp_path / "out").iterdir())


def test_several_files_are_told_apart_and_all_must_exist(exported, run, texts, tmp_path):
    other = write_jsonl(tmp_path / "other.jsonl", [{"text": ""}, {"text": "late"}])
    lines = run("predict", exported, texts, other)
    assert [(line["file"], line["id"]) for line in lines[-2:]] == [(str(texts), "10"), (str(other), "1")]
    assert "absent.csv" in run("predict", exported, texts, tmp_path / "absent.csv", fails=True)


def test_reading_for_predict_keeps_neither_rows_nor_problems(tmp_path):
    def peak(count):
        source = Source(write_jsonl(tmp_path / "long.jsonl", [{"text": ""}] * count + [{"text": "late"}] * count))
        tracemalloc.start()
        try:
            assert sum(1 for _ in numbered_records(source, lambda _: None)) == count
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert min(peak(3000), peak(3000)) < peak(300) + 100_000  # Python may enlarge a table of its own during one


def test_a_project_starts_from_a_model_and_goes_on_from_there(original, exported, run, texts, trainer, tmp_path):
    run("new", tmp_path / "next", "--from-model", exported, "--json")
    shutil.rmtree(exported)
    moved = (tmp_path / "next").rename(tmp_path / "moved")
    assert run("predict", moved, texts) == run("predict", original.folder, texts)
    with Project.open(moved) as project:
        first = project.models.active()
        assert list(project.tree()) == list(original.tree()) and first.pinned and not check_project(project)
        assert project.add_label("New").id > max(first.label_ids)  # the model still knows the one that was removed
        add(project, messages(12, seed=2))
        assert retrain(project, trainer).number == 2
        retrain(project, trainer, TrainOptions("lguided", "paper", epochs=1, force=True))
        activate(project, first)
    assert run("predict", moved, texts)[0]["labels"] == ["Billing/Back | *now*"]
    assert "--from-model" in run("new", tmp_path / "x", "--from-model", moved, "--single-label", fails=True)


def _lists_a_file_outside(folder):
    (folder.parent / "secret").write_text("secret")
    link_or_skip(folder / "link", folder.parent / "secret")
    reseal(folder)


def _with_tree(change):
    def spoil(folder):
        described = json.loads((folder / "labels.json").read_bytes())
        change(described)
        (folder / "labels.json").write_text(json.dumps(described))
        reseal(folder)

    return spoil


@pytest.mark.parametrize(
    "spoil",
    [
        _lists_a_file_outside,
        lambda folder: (folder / "encoder" / "model.onnx").write_bytes(b"cut short"),
        lambda folder: reseal(folder, head="unheard of"),
        lambda folder: reseal(folder, outputs=Manifest.load(folder).outputs * 2),
        _with_tree(lambda described: described.update(heirs=[[90, 91], [91, 90]])),
        _with_tree(lambda described: described["labels"][1].update(uid=described["labels"][0]["uid"])),
        _with_tree(lambda described: described["labels"][0].update(parent_id=described["labels"][0]["id"])),
    ],
)
def test_a_spoiled_model_starts_no_project(exported, tmp_path, spoil):
    spoil(exported)
    with pytest.raises(RubricatorError, match="damaged"):
        start_from(exported, tmp_path / "next")
    assert not (tmp_path / "next").exists()


def test_a_job_goes_out_and_its_model_comes_back(project, run, texts, tmp_path):
    add(project, messages(30))
    (vectors := tmp_path / "words.txt").write_text("refund 1 0\nlate 0 1\n")
    choices = ("--model", "lguided", "--recipe", "paper", "--epochs", 1, "--glove", vectors)
    (saved,) = run("train", project.folder, *choices, "--save-job", tmp_path / "job", "--json")
    assert saved["examples"] == 30 and not project.models.all()
    assert "not been trained" in run("add-model", project.folder, tmp_path / "job", fails=True)
    vectors.unlink()
    run_folder(job := (tmp_path / "job").rename(tmp_path / "elsewhere"))
    project.labels.change(*ids_of(project, "Praise"), name="Thanks")
    (added,) = run("add-model", project.folder, job, "--json")
    assert (added["recipe"], added["examples"], added["activated"]) == ("paper", 30, True)
    assert "already, as model 1" in run("add-model", project.folder, job, fails=True)
    assert not check_project(project)

    run("export-model", project.folder, tmp_path / "model", "--json")
    run("new", tmp_path / "next", "--from-model", tmp_path / "model", "--json")
    lines = run("predict", project.folder, texts)
    assert "Thanks" in lines[0]["scores"] and lines == run("predict", tmp_path / "next", texts)


def test_a_job_comes_back_only_to_its_own_project_and_only_into_a_folder_there(original, exported, project, tmp_path):
    save_job(original, job := tmp_path / "job", TrainOptions())
    run_folder(job)
    with start_from(exported, tmp_path / "sibling") as sibling:  # which has the very same labels
        add(sibling, messages(60, seed=3, labelled=False))
        for other in (project, sibling):
            with pytest.raises(RubricatorError, match="another project"):
                bring_back(other, job)
    reseal(job / "model", id="../../escaped")
    with pytest.raises(RubricatorError, match="damaged"):
        bring_back(original, job)

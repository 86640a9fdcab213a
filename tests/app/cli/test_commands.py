import json
import os
import subprocess
import sys

import pytest
from corpus import PATHS, add, contents, messages, read_jsonl, write_jsonl
from hub import serving

from rubricator.core.project import Project
from rubricator.core.training.retrain import retrain


def in_new_process(*arguments, before="", **environment):
    script = f"{before}\nfrom rubricator.app.cli import main; main()"
    environment = os.environ | environment
    return subprocess.run(
        [sys.executable, "-c", script, *map(str, arguments)], env=environment, capture_output=True, text=True
    )


def test_the_whole_loop(command, as_json, tmp_path, encoder_folder):
    project, labels = tmp_path / "p", tmp_path / "labels.txt"
    labels.write_text("\n".join(PATHS.values()))
    train, test = (
        write_jsonl(tmp_path / "a.jsonl", [*messages(20), {"text": ""}]),
        write_jsonl(tmp_path / "b.jsonl", messages(10, seed=1)),
    )
    as_json("new", project, "--single-label", "--labels", labels, "--encoder", encoder_folder)
    report = as_json("import", project, train)
    assert (report["added"], report["updated"], report["unchanged"]) == (20, 0, 0)
    assert (report["blank"], report["rejected"]) == (1, [])
    trained = as_json("train", project, "--device", "cpu", "--seed", 3)
    assert (trained["model"], trained["examples"], trained["device"]) == ("lguided", 20, "cpu")
    status = as_json("status", project)
    assert (status["documents"], status["reviewed"], status["labels"]["Billing"], status["labels"]["Praise"]) == (
        20,
        20,
        0,
        4,
    )

    scores = as_json("evaluate", project, test)
    assert {"accuracy", "micro_f1", "macro_f1", "precision", "recall", "hamming_loss"} <= set(scores)
    assert (scores["documents"], scores["accuracy"], scores["hamming_loss"]) == (10, 1, 0)
    out = command("predict", project, test, "--evidence", 2)[1]
    assert command("predict", trained["folder"], test, "--evidence", 2)[1] == out
    lines = [json.loads(line) for line in out.splitlines()]
    assert [(line["id"], line["labels"]) for line in lines] == [(row["id"], row["labels"]) for row in read_jsonl(test)]
    assert set(lines[0]) == {"id", "text", "labels", "scores", "branches", "evidence", "contributions"}
    assert [set(word) for word in lines[0]["evidence"]["Billing/Refund"]] == [{"start", "end", "weight"}] * 2
    assert as_json("status", project) == status

    as_json("export", project, tmp_path / "out.txt", "--format", "jsonl")
    expected = messages(1)[0] | {"machine_labels": [], "state": "reviewed", "meta": {}}
    assert read_jsonl(tmp_path / "out.txt")[0].items() >= expected.items()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("import P missing.csv", "Cannot read missing.csv: "),
        ("import P home", "home holds no files"),
        ("import P empty.csv", "empty.csv is empty"),
        ("import P a.jsonl --text body", "no column 'body'"),
        ("import P a.jsonl empty.csv", "empty.csv is empty"),
        ("status home", "is not a project"),
        ("statsu", "neither a command nor a project"),
        ("new P", "already a project"),
        ("new other --labels missing.csv", "Cannot read"),
        ("new other --encoder ./missing", "does not exist"),
        ("export P nowhere/out.csv", "Cannot write"),
        ("export P . --format csv", "not a plain file"),
        (f"predict {'x' * 300} a.jsonl", "is not a project" if sys.platform == "win32" else "too long"),
        ("export P out.csv --format xml", "no format named 'xml'"),
        ("predict P a.jsonl", "no model yet"),
        ("report P out.pdf", "ends in .html"),
        ("export P out.unknown", "name its format (--format)."),
        ("train P --recipe deep", "at least 10 reviewed documents"),
        ("train P --variant no-cnn", "belong to the paper recipe"),
        ("train P --recipe paper --model lguided --variant no-cnn", "has no variant no-cnn"),
    ],
)
def test_a_mistake_gets_one_message_and_changes_nothing(command, project, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    write_jsonl(tmp_path / "a.jsonl", messages(2))
    (tmp_path / "empty.csv").touch()
    before = contents(project), set(tmp_path.iterdir())
    code, out, err = command(*(project.folder if word == "P" else word for word in arguments.split()))
    assert (code, out, len(err.splitlines())) == (1, "", 1)
    assert message in err
    assert (contents(project), set(tmp_path.iterdir())) == before


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a screen")
def test_the_demo_is_unlabelled_and_needs_no_screen(as_json, monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    with Project.open(as_json("demo")["project"]) as demo:
        texts = [document.text for document in demo.documents]
        assert len(set(texts)) == len(texts) >= 200
        assert demo.status()["reviewed"] == 0
        assert demo.journal.next_undo() is None


@pytest.mark.slow
def test_the_encoder_downloads_once_and_the_commands_load_neither_qt_nor_torch(new_project, encoder_folder, tmp_path):
    project = new_project(encoder="makers/tiny")
    files = {"tokenizer.json": encoder_folder / "tokenizer.json", "onnx/model.onnx": encoder_folder / "model.onnx"}
    forbid = "import sys; sys.modules.update(torch=None, PySide6=None)"
    with serving(files) as (address, requests):
        hub = {"HF_ENDPOINT": address, "HF_HUB_CACHE": str(tmp_path / "hub"), "HF_HUB_OFFLINE": "0"}
        trained = in_new_process("train", project.folder, before=forbid, **hub)
        assert trained.returncode == 0, trained.stderr
        assert requests
        requests.clear()
        predicted = in_new_process(
            "predict", project.folder, write_jsonl(tmp_path / "a.jsonl", messages(1)), before=forbid, **hub
        )
        assert json.loads(predicted.stdout)["labels"] == ["Billing/Refund"]
        assert not requests


def test_an_encoder_that_cannot_be_had_gives_one_message(new_project, tmp_path):
    project = new_project(encoder="makers/absent")
    with serving({}) as (address, _):
        result = in_new_process("train", project.folder, HF_ENDPOINT=address, HF_HUB_CACHE=str(tmp_path / "hub"))
    assert result.returncode == 1
    assert "Cannot download the encoder makers/absent" in result.stderr
    assert "local folder" in result.stderr
    assert "Traceback" not in result.stderr


def test_editing_the_tree_and_stepping_through_the_journal(command, as_json, project, tmp_path):
    folder, file = project.folder, write_jsonl(tmp_path / "a.jsonl", messages(5))
    as_json("import", folder, file)
    as_json("train", folder)
    before = contents(project)
    assert as_json("labels", folder, "add", "Help>Human", "--description", "a person") == {"path": "Help/Human"}
    assert as_json("labels", folder, "rename", "billing/refund", "Repay") == {"path": "Billing/Repay"}
    assert as_json("labels", folder, "move", "Billing/Repay", "/") == {"path": "Repay", "documents": 1}
    assert as_json("labels", folder, "merge", "Shipping/Damage", "Repay") == {"path": "Repay", "documents": 1}
    assert as_json("labels", folder, "remove", "Repay", "--dry-run") == {"path": "Repay", "documents": 2}
    assert as_json("labels", folder, "remove", "Praise") == {"path": "Praise", "documents": 1}
    as_json("labels", folder, "recolour", "Repay", "teal")
    assert {
        "path": "Repay",
        "description": "",
        "guideline": "",
        "evidence": [],
        "not_evidence": [],
        "colour": "teal",
        "documents": 2,
        "machine": 0,
    } in as_json("labels", folder, "list")
    lines = [json.loads(line) for line in command("predict", folder, file, "--evidence", 1)[1].splitlines()]
    assert [line["labels"] for line in lines[:4]] == [["Repay"], ["Billing/Invoice"], ["Shipping/Delay"], ["Repay"]]
    assert lines[3]["evidence"]["Repay"] and "Praise" not in lines[4]["scores"]

    code, _, err = command("labels", folder, "remove", "Invoce")
    assert (code, err) == (1, "Error: There is no label 'Invoce'. Did you mean Billing/Invoice?\n")
    assert as_json("redo", folder) == {"redone": None}
    assert [as_json("undo", folder)["undone"] for _ in range(6)][-1] == "Add label Help/Human"
    assert contents(project) == before
    assert json.loads(command("--json", "labels", folder, "list")[1])[0]["path"] == "Billing"


def test_suspects_autolabel_and_models(command, as_json, project, tmp_path):
    rows = messages(100)
    rows[0]["labels"] = ["Praise"]
    as_json("import", project.folder, write_jsonl(tmp_path / "a.jsonl", rows + messages(10, seed=1, labelled=False)))
    (suspect,) = as_json("suspects", project.folder, "--top", 1)
    assert suspect | {"score": 0} == {"id": "m0-0", "given": ["Praise"], "suggested": ["Billing/Refund"], "score": 0}
    finished = as_json("autolabel", project.folder, "--precision", "90%")
    assert (finished["accepted"], finished["remaining"]) == (10, 0)
    assert [(each["active"], each["pinned"]) for each in as_json("models", project.folder, "--pin", 1)] == [
        (True, True)
    ]
    assert "is no precision" in command("autolabel", project.folder, "--precision", "1")[2]


def test_check_backups_and_cache(command, as_json, project, tmp_path):
    folder = project.folder
    as_json("import", folder, write_jsonl(tmp_path / "a.jsonl", messages(5)))
    project.close()
    assert as_json("check", folder) == {"sound": True, "problems": []}
    assert as_json("cache", folder, "--limit", "0.5") == {"bytes": 0, "limit": 500_000_000}
    (backup,) = as_json("backups", folder)
    assert (backup["documents"], backup["reviewed"]) == (5, 5)

    project.database.path.write_bytes(b"x" * 5000)
    code, out, err = command("check", folder, "--json")
    assert (code, json.loads(out)["sound"]) == (1, False)
    assert "backups" in err
    assert command("backups", folder, "--restore", "none")[0] == 1
    as_json("backups", folder, "--restore", backup["name"])
    assert as_json("status", folder)["reviewed"] == 5


def test_a_team_hands_out_hands_back_merges_and_compares(command, as_json, project, tmp_path):
    as_json("import", project.folder, write_jsonl(tmp_path / "all.jsonl", messages(10, labelled=False)))
    shares = as_json("share", project.folder, "first", "second", "--to", tmp_path, "--overlap", 1, "--blind")
    assert [(each["annotator"], each["documents"], each["in_common"]) for each in shares] == [
        ("first", 10, 10),
        ("second", 10, 10),
    ]
    rows = messages(10)
    for share in shares:
        own = tmp_path / share["annotator"]
        joined = {"project": str(own), "documents": 10, "annotator": share["annotator"], "blind": True}
        assert as_json("join", share["file"], own) == joined
        as_json("import", own, write_jsonl(tmp_path / "answers.jsonl", rows))
        rows[0]["labels"] = ["Praise"]
    assert as_json("team", own, "--name", "third", "--no-blind") == {"annotator": "third", "blind": False}
    assert as_json("hand-back", own, tmp_path / "back.rubricator")["documents"] == 10
    others = (tmp_path / "first", tmp_path / "back.rubricator")
    report = as_json("merge", project.folder, *others)
    assert (report["answers"], report["disputes"]) == ({"first": 10, "second": 10}, 1)
    assert command("merge", project.folder, *others)[1].startswith("Nothing is new")
    found = as_json("agreement", project.folder)
    assert (found["documents"], found["pairs"][0]["kappa"]) == (10, pytest.approx(0.875))
    assert "alpha is 0.88, on 10 documents" in command("agreement", project.folder)[1]
    as_json("undo", project.folder)
    assert as_json("agreement", project.folder)["documents"] == 0
    code, out, err = command("merge", project.folder, tmp_path / "absent.rubricator", "--json")
    assert (code, out) == (1, "") and "does not exist" in err


def test_a_dry_run_never_activates_its_model_even_if_it_is_interrupted(command, project, trainer, monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    add(project, messages(20))
    before = retrain(project, trainer)
    monkeypatch.setattr("rubricator.core.estimation.autolabel_precision.score_backlog", interrupt)
    assert command("autolabel", project.folder, "--precision", "0.9", "--dry-run")[0] == 1
    assert len(project.models.all()) == 2 and project.models.active() == before

    code, _, warning = command("undo", project.folder)
    assert code == 0 and "answers that have been undone" in warning and "`rubricator train`" in warning


def test_the_command_and_the_trainer_share_a_log_that_holds_no_text(command, project, log):
    add(project, [{"text": "a confidential refund", "labels": ["Praise"]}])
    assert command("train", project.folder)[0] == 0
    assert command("train", project.folder, "--recipe", "deep")[0] == 1
    logged = log.read_text(encoding="utf-8")
    assert "rubricator train started" in logged and "The trainer started" in logged and "Traceback" in logged
    assert "confidential" not in logged


def test_discovering_splitting_and_guidelines(command, as_json, new_project):
    project = new_project(labels=None)
    assert "no documents" in command("discover", project.folder)[2]
    add(project, messages(50, labelled=False))
    topics = as_json("discover", project.folder, "--topics", 5)
    assert len({each["name"] for each in topics}) == 5 and all(each["group"] and each["phrases"] for each in topics)
    assert sorted(each for topic in topics for each in topic["documents"]) == sorted(row["id"] for row in messages(50))
    assert as_json("labels", project.folder, "list") == []
    add(project, [row | {"labels": ["Billing"]} for row in messages(50) if "Billing" in row["labels"][0]])
    inside = as_json("discover", project.folder, "--under", "Billing", "--topics", 2)
    assert [(each["group"], each["size"]) for each in inside] == [("Billing", 10)] * 2
    assert as_json("labels", project.folder, "split", "Billing", "Refund", "Invoice")["documents"] == 20
    as_json("labels", project.folder, "guideline", "Billing/Refund", "One\nTwo")
    listed = {each["path"]: each["guideline"] for each in as_json("labels", project.folder, "list")}
    assert listed == {"Billing": "", "Billing/Invoice": "", "Billing/Refund": "One\nTwo"}

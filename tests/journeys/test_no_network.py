import os
import runpy
from pathlib import Path

import pytest
from corpus import messages, read_jsonl, write_jsonl
from hub import serving
from huggingface_hub import constants, hf_hub_download

from rubricator.app.dialogs.importing import ImportDialog
from rubricator.app.wording.phrases import INSIGHT_VIEWS
from rubricator.core.io.exporting import export_file

WATCHING = Path(__file__).parents[1] / "support" / "watching"


@pytest.mark.slow
def test_with_the_encoder_downloaded_a_whole_journey_uses_no_socket(
    person, new_project, encoder_folder, tmp_path, monkeypatch
):
    log, cache = tmp_path / "sockets.txt", str(tmp_path / "hub")
    monkeypatch.setenv("SOCKET_LOG", str(log))
    monkeypatch.setenv("PYTHONPATH", str(WATCHING), prepend=os.pathsep)
    monkeypatch.setenv("HF_HUB_CACHE", cache)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", cache)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    runpy.run_path(str(WATCHING / "sitecustomize.py"))
    files = {"tokenizer.json": encoder_folder / "tokenizer.json", "onnx/model.onnx": encoder_folder / "model.onnx"}
    with serving(files) as (address, _):
        monkeypatch.setenv("HF_ENDPOINT", address)
        template = address + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        for name in files:
            hf_hub_download("makers/tiny", name)
    assert "socket.connect" in log.read_text()  # so the watch works
    log.unlink()

    project = new_project(encoder="makers/tiny")
    person.start(project.folder)
    person.drop(write_jsonl(tmp_path / "rows.jsonl", messages(10, labelled=False) + messages(20, seed=1)))
    importing = person.dialog(ImportDialog)
    person.wait(importing.go.isEnabled)
    person.click(importing.go)
    person.wait_for_model(2)
    person.keys("Return", "2", "Return", "Ctrl+R")
    person.wait_for_model(3)
    person.keys("Ctrl+F")
    person.pick("refund")
    for name in (name for views in INSIGHT_VIEWS.values() for name in views):
        person.session.navigation.show_insight(name)
        person.wait(lambda: not person.bench.insight.views[name].is_busy)  # noqa: B023
    person.quit()
    export_file(project, tmp_path / "out.jsonl", predictions=True)

    assert sum(row["state"] == "reviewed" for row in read_jsonl(tmp_path / "out.jsonl")) == 22
    assert set(log.read_text().splitlines()) == {"socket.watched trainer"}

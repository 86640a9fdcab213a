"""Windows refuses to rename a folder while a virus scanner reads a file in it."""

import shutil
from pathlib import Path

import pytest
from corpus import add, messages

from rubricator.core.diagnostics.project_check import check_folder
from rubricator.core.training.job import CHECKPOINT_FOLDER
from rubricator.core.training.options import TrainOptions
from rubricator.core.training.retrain import retrain
from rubricator.core.util import files
from rubricator.core.util.errors import RubricatorError

LONG_RUN = TrainOptions("lguided", "paper", epochs=1)


@pytest.fixture
def refusals(monkeypatch):
    """A folder's rename takes one from this list, and is refused if there was one."""
    waiting, real = [], Path.replace

    def replace(source, target):
        if source.is_dir() and waiting:
            raise waiting.pop()
        return real(source, target)

    monkeypatch.setattr(Path, "replace", replace)
    monkeypatch.setattr(files, "_PAUSES", (0, 0, 0))
    return lambda times: waiting.extend([PermissionError(13, "Access is denied")] * times)


def test_a_new_folder_waits_for_the_scanner(tmp_path, refusals):
    refusals(3)
    with files.new_folder(tmp_path / "made") as draft:
        (draft / "file").touch()
    assert (tmp_path / "made" / "file").exists()


@pytest.mark.parametrize("times", [1, 100])
def test_a_long_run_is_published_however_long_the_scanner_takes(project, trainer, refusals, times):
    add(project, messages(12))
    refusals(times)
    assert retrain(project, trainer, LONG_RUN) == project.models.active()
    assert check_folder(project.folder) == []
    assert not (project.cache_folder / CHECKPOINT_FOLDER).exists()


def test_a_long_run_that_cannot_be_published_is_not_trained_again(project, trainer, refusals, monkeypatch):
    def full(*_, **__):
        raise OSError(28, "No space left on device")

    add(project, messages(12))
    refusals(4)
    with monkeypatch.context() as disk, pytest.raises(RubricatorError, match="No space left"):
        disk.setattr(shutil, "copytree", full)
        retrain(project, trainer, LONG_RUN)
    assert not list(project.models_folder.iterdir())
    steps = []
    assert retrain(project, trainer, LONG_RUN, steps.append) == project.models.active()
    checks = [step for step in dict.fromkeys(steps) if step.stage.startswith("Checking")]
    assert len(checks) == 1 and not [step for step in steps if step.stage == "Training"]


def test_a_file_is_replaced_once_another_handle_lets_go(tmp_path, monkeypatch):
    """On Windows, the open file really does block the rename."""
    (target := tmp_path / "out.txt").write_text("old")
    with target.open() as held, files.replacing(target) as draft:
        monkeypatch.setattr(files.time, "sleep", lambda _: held.close())
        draft.write_text("new")
    assert target.read_text() == "new"

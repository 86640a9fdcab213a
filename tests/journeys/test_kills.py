"""Each victim waits at a point in the middle of its work, and is killed there."""

import pytest
from corpus import add, messages, write_jsonl
from kills import Hold, kill_erasure, kill_import, kill_migration, kill_training, kill_window, to_erase

from rubricator.core.io.table_imports import SMALL_BATCH
from rubricator.core.training.retrain import retrain
from rubricator.core.util.locks import LOCKS_FOLDER, WINDOW, is_held


@pytest.fixture
def folder(project, trainer):
    add(project, messages(20) + messages(50, seed=1, labelled=False))
    retrain(project, trainer)
    project.close()
    return project.folder


@pytest.mark.slow
def test_killed_windows_imports_and_training_lose_nothing(folder, tmp_path):
    assert kill_training(folder, Hold(r"loss=\d"))
    assert list(folder.glob("models/.draft-*/job.json"))

    assert kill_window(folder, Hold("saved", 5)) == (True, 5)
    assert (lock := folder / LOCKS_FOLDER / f"{WINDOW}.lock").exists() and not is_held(lock)

    file, in_second_batch = write_jsonl(tmp_path / "more.jsonl", messages(SMALL_BATCH + 9, seed=2)), "INTO documents"
    assert kill_import(folder, file, SMALL_BATCH + 9, Hold(in_second_batch, 2)) == (True, SMALL_BATCH)


@pytest.mark.parametrize("hold", [Hold("DROP TABLE"), Hold("foreign_key_check")], ids=["midway", "before its commit"])
def test_a_killed_migration_is_made_again(tmp_path, hold):
    assert kill_migration(tmp_path / "old", 100, hold)


def test_a_killed_erasure_is_finished(tmp_path):
    assert kill_erasure(to_erase(tmp_path / "project", 100), 100, Hold("from the backups', done=1"))


def test_a_kill_that_would_come_after_the_work_fails(tmp_path):
    with pytest.raises(AssertionError, match="the work was over"):
        kill_erasure(to_erase(tmp_path / "project", 10), 10, Hold("what never happens"))

import pytest
from corpus import add, messages, write_jsonl
from kills import kill_erasure, kill_import, kill_migration, kill_training, kill_window, to_erase

from rubricator.core.training.retrain import retrain


@pytest.fixture
def folder(project, trainer):
    add(project, messages(20) + messages(500, seed=1, labelled=False))
    retrain(project, trainer)
    project.close()
    return project.folder


def test_killed_windows_imports_and_training_lose_nothing(folder, tmp_path):
    kill_training(folder, 0.2, only_the_trainer=False)
    kill_window(folder, 2)
    assert kill_window(folder, 2.5)[0]  # the first one's lock is gone with it
    kill_import(folder, write_jsonl(tmp_path / "more.jsonl", messages(4000, seed=2)), 4000, 0.5)


@pytest.mark.parametrize("seconds", [0.05, 0.3])
def test_a_killed_migration_is_made_again(tmp_path, seconds):
    kill_migration(tmp_path / "old", 20_000, seconds)


def test_a_killed_erasure_is_finished(tmp_path):
    kill_erasure(to_erase(tmp_path / "project"), 0.15)

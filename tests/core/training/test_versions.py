"""Which model is active, whatever happens while another trains."""

import sys

import psutil
import pytest
from corpus import add, messages

from rubricator.core.diagnostics.project_check import check_folder
from rubricator.core.estimation.autolabel_precision import precision_curve
from rubricator.core.inference.trainer_process import TrainerProcess
from rubricator.core.store.backups import back_up, list_backups, restore
from rubricator.core.training.retrain import retrain
from rubricator.core.training.versions import activate, is_kept


@pytest.fixture
def first(project, trainer):
    add(project, messages(20))
    return retrain(project, trainer)


@pytest.mark.parametrize("train", [retrain, precision_curve])
def test_a_model_that_was_chosen_meanwhile_stays_active(project, trainer, first, train):
    retrain(project, trainer)
    chosen = []

    def choose(_step):
        if not chosen:
            chosen.append(activate(project, first))

    train(project, trainer, progress=choose)
    assert len(project.models.all()) == 3 and project.models.active() == first


def test_a_backup_whose_model_was_pruned_restores_with_the_later_models(project, trainer, first, monkeypatch):
    monkeypatch.setattr("rubricator.core.training.versions.VERSIONS_KEPT", 2)
    back_up(project.database.path)
    later = [retrain(project, trainer) for _ in range(2)]
    assert not is_kept(project, first)
    project.close()
    restore(project.database.path, list_backups(project.database.path)[0])
    assert check_folder(project.folder) == []
    assert project.models.all() == [later[1], later[0], first] and project.models.active() == later[1]
    assert retrain(project, trainer).number == 4


def test_a_model_knows_when_answers_that_it_learned_from_are_undone(project, first):
    project.add_label("Other")
    project.journal.undo()
    assert not project.models.learned_undone_answers(first)
    project.journal.undo()
    assert project.models.learned_undone_answers(first)
    project.journal.redo()
    assert not project.models.learned_undone_answers(first)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux gives each thread a priority")
@pytest.mark.really_trains
def test_only_unasked_training_yields_to_other_programs(project, trainer, first):
    def busiest_thread_s_niceness(**options):
        def seconds():
            return {each.id: each.user_time for each in psutil.Process(trainer.pid).threads()}

        before = seconds()
        retrain(project, trainer, **options)
        spent = {thread: now - before.get(thread, 0) for thread, now in seconds().items()}
        return psutil.Process(max(spent, key=spent.get)).nice()

    usual = psutil.Process().nice()
    assert busiest_thread_s_niceness() == usual
    assert busiest_thread_s_niceness(low_priority=True) == min(usual + 10, 19)
    assert busiest_thread_s_niceness() == usual


@pytest.mark.skipif(sys.platform == "win32", reason="Windows favours the window in front by itself")
def test_a_trainer_beside_a_window_yields_to_it():
    with TrainerProcess(is_beside_window=True) as trainer:
        trainer.start()
        assert psutil.Process(trainer._process.pid).nice() == min(psutil.Process().nice() + 5, 19)

from corpus import add, messages
from PySide6.QtCore import Qt

from rubricator.app.dialogs.new_project import NewProjectDialog
from rubricator.app.dialogs.training_job import TrainingJobDialog
from rubricator.core.training.retrain import retrain
from rubricator.trainer.run import run_folder


def test_a_job_is_trained_elsewhere_and_its_model_starts_another_project(person, project, trainer, offline, tmp_path):
    add(project, messages(1, seed=1, labelled=False) + messages(12))
    retrain(project, trainer)
    person.start(project.folder)
    person.wait_for_model(1)

    person.command("save a training job")
    dialog = person.dialog(TrainingJobDialog)
    dialog.recipe.setCurrentIndex(dialog.recipe.findData("paper"))
    dialog.epochs.setValue(1)
    person.click(dialog.go)
    person.choose_path(tmp_path / "job")
    assert "rubricator.trainer.run job" in person.answer_question(Qt.Key.Key_Return)
    run_folder(tmp_path / "job")
    person.command("bring back")
    person.choose_path(tmp_path / "job")
    person.wait_for_model(2)
    assert person.bench.status.model.text() == "Model 2: GLEN (paper) from 12 examples"
    scores = person.session.review.prediction.suggestion.scores

    person.command("export the model")
    person.choose_path(tmp_path / "model")
    person.wait((tmp_path / "model").exists)
    person.wait_until_saved()
    person.command("new project from a model")
    person.choose_path(tmp_path / "job")
    dialog = person.dialog(NewProjectDialog)
    person.wait(dialog.model.text)
    assert not dialog.encoder.isVisible()
    person.click(dialog.go)
    person.wait(lambda: "not an exported model" in dialog.problem.text())
    dialog.model.setText(str(tmp_path / "model"))
    person.click(dialog.go)
    person.wait(lambda: person.session.project.name == "My project")
    add(person.session.project, messages(1, seed=1, labelled=False))
    person.wait_for_model(1)
    assert person.session.review.prediction.suggestion.scores == scores

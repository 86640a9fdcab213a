import pytest
from corpus import add, messages
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication

from rubricator.app.dialogs.diagnosis import DiagnosisDialog
from rubricator.app.dialogs.new_project import NewProjectDialog
from rubricator.core.inference import runtime
from rubricator.core.inference.trainer_process import TrainerProcess
from rubricator.core.training.retrain import retrain
from rubricator.core.util import gpu
from rubricator.core.util.location import place_warning

ALT_GR = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier


@pytest.fixture
def ready(project, trainer):
    add(project, messages(5, labelled=False))
    retrain(project, trainer)
    return project.folder


def test_a_gpu_without_cuda_is_explained_once(person, ready, simulated_gpu, monkeypatch):
    simulated_gpu.has_libraries = False
    monkeypatch.setattr(TrainerProcess, "describe", lambda *_: (None, "this build of torch has no CUDA"))
    person.start(ready)
    notice = person.bench.notice
    person.wait(lambda: "could not start CUDA" in notice.message.text())
    person.click(notice.check)
    dialog = person.dialog(DiagnosisDialog)
    assert "Simulated RTX" in dialog.report.toPlainText()
    person.click(dialog.copy)
    assert "pip install" in QApplication.clipboard().text()
    dialog.reject()
    person.click(notice.dismiss)
    person.quit()

    monkeypatch.setattr(gpu, "_reasons", [])  # as in the program's next run
    monkeypatch.setattr(runtime, "_cuda_problem", "")
    person.start(ready)
    person.wait_for_model(1)
    assert gpu._reasons and person.bench.notice.isHidden()


def test_choosing_the_cpu_moves_the_encoder_and_is_remembered(person, ready, simulated_gpu):
    person.start(ready)
    person.wait_for_model(1)
    assert person.bench.status.device.text() == "GPU (CUDA)"
    person.bench.header.menu.choices["cpu"].trigger()
    person.wait(lambda: person.bench.status.device.text() == "CPU")
    person.quit()

    gpu.choose_cpu(False)
    person.start(ready)
    person.wait_for_model(1)
    assert (person.bench.status.device.text(), person.session.training.options.device) == ("CPU", "cpu")


def test_a_letter_typed_with_alt_gr_starts_finding_a_label(person, ready):
    person.start(ready)
    person.wait_for_model(1)
    QApplication.sendEvent(person._focused(), QKeyEvent(QEvent.Type.KeyPress, Qt.Key.Key_L, ALT_GR, "ł"))
    assert person._focused().text() == "ł"
    shortcuts = [key for action in person.window.named_actions.values() for key in action.shortcuts()]
    assert not [key for key in map(QKeySequence, shortcuts) if key[0].keyboardModifiers() & ALT_GR == ALT_GR]


@pytest.mark.parametrize(("documents", "offered"), [("Documents", "Documents"), ("OneDrive/Documents", "Rubricator")])
def test_a_new_project_is_offered_a_folder_that_is_not_synced(person, own_home, monkeypatch, documents, offered):
    (own_home / documents).mkdir(parents=True, exist_ok=True)
    monkeypatch.setattr("rubricator.app.dialogs.files.user_documents_path", lambda: own_home / documents)
    person.start()
    person.keys("Ctrl+N")
    person.click(person.dialog(NewProjectDialog).go)
    person.wait(lambda: person.session)
    assert person.session.project.folder.parent == own_home / offered
    assert "synced" not in place_warning(person.session.project.folder)

from PySide6.QtCore import Qt

from rubricator.app.dialogs.backups import BackupsDialog
from rubricator.core.util.errors import RubricatorError


def test_backups_are_offered_again_after_listing_them_failed(person, project, monkeypatch):
    def refuse(_database):
        raise RubricatorError("The folder cannot be read.")

    person.start()
    with monkeypatch.context() as patch:
        patch.setattr("rubricator.app.actions.project_manager.list_backups", refuse)
        person.window.manager.choose_backup(project.folder)
        assert person.answer_question(Qt.Key.Key_Escape) == "The folder cannot be read."
    person.window.manager.choose_backup(project.folder)
    person.dialog(BackupsDialog).reject()

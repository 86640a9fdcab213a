"""The demo project: model-written answers to two questions, unlabelled, with a small tree for each or with none."""

import tempfile
from pathlib import Path

from platformdirs import user_data_path

from rubricator.core.formats.label_file import read_label_file
from rubricator.core.formats.read_options import ReadOptions
from rubricator.core.formats.source import Source
from rubricator.core.io.importing import import_files
from rubricator.core.project import Project, is_project
from rubricator.core.util.errors import explain_os_errors
from rubricator.core.util.files import rename_with_retries
from rubricator.resources import RESOURCES

_FILES = RESOURCES / "demo"
_LABEL_FILES = ("labels.csv", "improvements.csv")  # of each question
_COLUMNS = ReadOptions(("Message",), (), "id", question_columns=("What should we improve?",))


def ensure_demo(*, with_labels: bool = True) -> Path:
    """Its folder. It is made on first use and keeps what is done in it; deleting the folder starts it afresh."""
    folder = user_data_path("rubricator", appauthor=False) / ("Demo" if with_labels else "Demo without labels")
    with explain_os_errors(f"create the demo in {folder}"):
        if not is_project(folder):
            folder.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=folder.parent) as draft:
                with Project.create(Path(draft) / folder.name) as project:
                    import_files(project, [Source(_FILES / "messages.jsonl", _COLUMNS)])
                    project.questions.rename(project.questions.current().name, "Messages")
                    for question, name in zip(project.each_question(), _LABEL_FILES * with_labels, strict=False):
                        question.labels.add_all(read_label_file(_FILES / name), name)
                    project.journal.forget_history()
                rename_with_retries(project.folder, folder)
    return folder

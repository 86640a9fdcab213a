"""The demo project: model-written support messages, unlabelled, under a small tree or under none."""

import tempfile
from pathlib import Path

from platformdirs import user_data_path

from rubricator.core.formats.label_file import read_label_file
from rubricator.core.formats.source import Source
from rubricator.core.io.importing import import_files
from rubricator.core.project import Project, is_project
from rubricator.core.util.errors import explain_os_errors
from rubricator.core.util.files import rename_with_retries
from rubricator.resources import RESOURCES

IS_DEMO = "demo"  # a setting


def ensure_demo(*, with_labels: bool = True) -> Path:
    """Its folder. It is made on first use and keeps what is done in it; deleting the folder starts it afresh."""
    folder = user_data_path("rubricator", appauthor=False) / ("Demo" if with_labels else "Demo without labels")
    with explain_os_errors(f"create the demo in {folder}"):
        if not is_project(folder):
            folder.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=folder.parent) as draft:
                labels = read_label_file(RESOURCES / "demo" / "labels.csv") if with_labels else None
                with Project.create(Path(draft) / folder.name, labels=labels) as project:
                    import_files(project, [Source(RESOURCES / "demo" / "messages.jsonl")])
                    project.set_setting(IS_DEMO, True)
                    project.journal.forget_history()
                rename_with_retries(project.folder, folder)
    return folder

"""Putting a model to work elsewhere, and training it elsewhere."""

import shlex
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from rubricator.app.actions.project_manager import ProjectManager
from rubricator.app.actions.spec import ActionSpec, with_window
from rubricator.app.dialogs.files import choose_folder, choose_new_folder
from rubricator.app.dialogs.messages import inform
from rubricator.app.dialogs.new_project import NewProjectDialog
from rubricator.app.dialogs.progress import run_edit
from rubricator.app.dialogs.training_job import TrainingJobDialog
from rubricator.app.session.session import Session
from rubricator.app.wording.phrases import RARE_WORDS_REMOVED, count_of, model_name, why_not_in_use
from rubricator.core.deployment.earlier_models import lists_rare_words
from rubricator.core.deployment.jobs import RUN_COMMAND, bring_back, save_job
from rubricator.core.deployment.model_export import export_model
from rubricator.core.store.models import ModelInfo
from rubricator.core.training.options import FEWEST_EXAMPLES, TrainOptions
from rubricator.core.training.versions import InactiveReason, inactive_reason
from rubricator.core.util.progress import Progress

_BRING_BACK = "Bring back a trained job…"


def _new_from_model(manager: ProjectManager) -> None:
    manager.new_project()
    manager.window.findChildren(NewProjectDialog)[-1].choose_model()


def _export(window: QWidget, session: Session) -> None:
    def write(folder: Path) -> None:
        def done(model: ModelInfo) -> None:
            session.status_message.emit(f"Exported model {model.number} to {folder}.")
            if lists_rare_words(session.project, model):
                inform(window, RARE_WORDS_REMOVED)

        work = partial(export_model, session.project, folder)
        run_edit(window, session.writes, "Export the model", work, done)

    choose_new_folder(window, "Export the model", f"{session.project.name} model", write)


def _save_job(window: QWidget, session: Session) -> None:
    def write(folder: Path, options: TrainOptions, exact_texts: bool) -> None:
        def done(examples: int) -> None:
            inform(
                window,
                f"Saved a job with {count_of(examples, 'example')} in {folder}. "
                f"Copy it to a machine that has Rubricator, and run:\n\n{RUN_COMMAND} {shlex.quote(folder.name)}\n\n"
                f"Then copy it back, and choose “{_BRING_BACK}” from the Model menu.",
            )

        work = partial(save_job, session.project, folder, options, exact_texts=exact_texts)
        run_edit(window, session.writes, "Save a training job", work, done)

    head = session.training.options.head_for(session.single_label)
    TrainingJobDialog(window, session.project.name, head, write).open()


def _bring_back(window: QWidget, session: Session) -> None:
    def bring(folder: Path, progress: Progress) -> tuple[ModelInfo, InactiveReason]:
        model = bring_back(session.project, folder, progress)
        return model, inactive_reason(session.project, model)

    def done(brought: tuple[ModelInfo, InactiveReason]) -> None:
        model, reason = brought
        in_use = f"{model_name(model)}. It is now in use."
        session.status_message.emit(in_use if session.model == model else why_not_in_use(model, reason))

    def take(folder: Path) -> None:
        run_edit(window, session.writes, "Bring back a trained job", partial(bring, folder), done)

    choose_folder(window, "A trained job's folder", take)


# fmt: off
FILE_ACTIONS = (ActionSpec("new_from_model", "New project from a model…", (), _new_from_model),)
MODEL_ACTIONS = (
    ActionSpec("export_model", "Export the model…", (), with_window(_export), lambda s: s.model, "export",
            starts_group=True),
    ActionSpec("save_job", "Save a training job…", (), with_window(_save_job),
            lambda s: s.state.counts.examples >= FEWEST_EXAMPLES["deep"], "export"),
    ActionSpec("bring_back", _BRING_BACK, (), with_window(_bring_back), lambda s: not s.training.is_training, "import"),
)
# fmt: on

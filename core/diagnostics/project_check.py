"""Verifying a project's database and models. It mends nothing, and downloads nothing."""

from pathlib import Path

from rubricator.core.inference.encoder import Encoder
from rubricator.core.inference.encoder_files import find_encoder
from rubricator.core.inference.manifest import Manifest
from rubricator.core.inference.predictor import Predictor, open_head
from rubricator.core.inference.views import SECOND, second_reference
from rubricator.core.project import Project
from rubricator.core.store.integrity import faults_in
from rubricator.core.store.models import ModelInfo
from rubricator.core.util.errors import DamagedProject, EncoderUnavailable, Message, RubricatorError
from rubricator.core.util.progress import Progress, Step, silent


def check_folder(folder: Path, progress: Progress = silent) -> list[str]:
    """What is wrong, each with its remedy. Nothing, if it is sound."""
    try:
        with Project.open(folder) as project:
            return check_project(project, progress)
    except DamagedProject as error:
        return [Message(str(error), error.remedy)]


def check_project(project: Project, progress: Progress = silent) -> list[str]:
    """Raises `DamagedProject` for the database, and returns what is wrong with the models."""
    if faults := faults_in(project.database, progress):
        raise DamagedProject(project.folder, "; ".join(faults))
    every = project.each_question()
    return [
        f"{each.questions.current().name}: {problem}" if len(every) > 1 else problem
        for each in every
        for problem in _problems_of_models(each, progress)
    ]


def _problems_of_models(project: Project, progress: Progress) -> list[str]:
    problems, active = [], project.models.active()
    for model in project.models.all():
        progress(Step("Checking the models"))
        folder = project.models_folder / model.id
        try:
            if model == active or folder.exists():  # the others were pruned
                Manifest.load(folder).verify(folder)
                open_head(folder, allow_cuda=False)
            if model == active:
                _try_out(project, model)
        except RubricatorError as error:
            remedy = "" if model == active else " It is not in use, so its folder may be deleted."
            problems.append(f"Model {model.number}: {error}{remedy}")
    return problems


def _try_out(project: Project, model: ModelInfo) -> None:
    """If its encoder is on this computer. That one is not is no damage."""
    folder = project.models_folder / model.id
    try:
        manifest = Manifest.load(folder)
        files = None if (own := manifest.own_encoder) else find_encoder(manifest.pinned_encoder(project.encoder))
        seconds = [view for view in manifest.views if view.kind == SECOND]
        if files and not all(find_encoder(second_reference(files, view.revision)) for view in seconds):
            return
    except EncoderUnavailable:
        return

    def encoder() -> Encoder:
        assert files
        return Encoder(files)

    if own or files:
        Predictor(folder, encoder).predict(["A text to try it on."])

"""The encoder that a project reads with, which follows its documents' languages unless a person chose one."""

from collections.abc import Collection

from rubricator.core.analysis.language import language_name, language_shares, main_languages
from rubricator.core.inference.coverage import script_warning
from rubricator.core.inference.encoder import Encoder
from rubricator.core.inference.encoder_files import (
    DEFAULT_ENCODER,
    ENCODERS_ON_OFFER,
    MULTILINGUAL_ENCODER,
    EncoderFiles,
)
from rubricator.core.inference.fetching import fetch_encoder, fetch_if_possible, fetch_second, lacks_settings
from rubricator.core.inference.manifest import Manifest
from rubricator.core.inference.quantising import int8_warning
from rubricator.core.inference.splitter import Splitter
from rubricator.core.project import Project
from rubricator.core.util.errors import Cancelled, Message, Remedy, RubricatorError
from rubricator.core.util.progress import Progress

_LANGUAGES = "languages"  # a setting: the number of documents, and the shares that were found among them
_SAMPLE = (400, 400)  # texts, and characters of each
_CALLS_FOR_MULTILINGUAL = 0.1  # the share of other languages than English


def project_encoder(project: Project, progress: Progress) -> Encoder:
    """With the second encoder of the active model at hand, if that can be had. A model that lacks it says so."""
    files = fetch_encoder(project.pinned_encoder, progress)
    if model := project.models.active():
        try:
            fetch_second(Manifest.load(project.models_folder / model.id).views, files, progress)
        except Cancelled:
            raise
        except RubricatorError:
            pass
    return Encoder(files)


def project_languages(project: Project) -> list[str]:
    return main_languages(_shares(project))


def better_encoder(project: Project) -> str | None:
    """The encoder that the documents' languages call for, if the project has another and nobody chose that one."""
    follows_language = project.encoder == DEFAULT_ENCODER and not project.is_encoder_chosen
    return MULTILINGUAL_ENCODER if follows_language and foreign_languages(project) else None


def fetch_better_encoder(project: Project, progress: Progress) -> str | None:
    """None too if it cannot be downloaded."""
    better = better_encoder(project)
    return better if better and fetch_if_possible(better, why_better(project), progress) else None


def follow_language_if_untrained(project: Project, progress: Progress) -> None:
    """A project with a model changes its encoder only by retraining."""
    if not project.models.active() and (better := fetch_better_encoder(project, progress)):
        project.use_encoder(better)


def why_better(project: Project) -> str:
    return f"which reads {foreign_languages(project)} (480 MB)"


def foreign_languages(project: Project, served: Collection[str] = ("en",)) -> str:
    """The names of those that are not served, if enough documents are in them."""
    shares = {code: share for code, share in _shares(project).items() if code not in served}
    return " and ".join(map(language_name, list(shares)[:3])) if sum(shares.values()) >= _CALLS_FOR_MULTILINGUAL else ""


def encoder_warning(project: Project, files: EncoderFiles) -> str:
    """Why this encoder does not suit the project's documents, or runs slowly, if it does."""
    if files.name in ENCODERS_ON_OFFER.keys() - {MULTILINGUAL_ENCODER} and (languages := foreign_languages(project)):
        cause = " The multilingual encoder has not been downloaded." if better_encoder(project) else ""
        return Message(
            f"This encoder reads only English, so its suggestions for the documents in {languages} will be poor."
            f"{cause} Choose the multilingual encoder.",
            Remedy.CHOOSE_ENCODER,
        )
    if lacks_settings(files):
        return Message(
            "The settings of this encoder have not been downloaded, so it may not read texts as its makers meant. "
            "Choose it again to download them.",
            Remedy.CHOOSE_ENCODER,
        )
    return script_warning(Splitter(files.tokenizer), project.documents.sample_texts(200, 500)) or int8_warning(files)


def _shares(project: Project) -> dict[str, float]:
    count = project.documents.counts().documents
    counted, shares = project.setting(_LANGUAGES) or (0, {})
    if counted != count:
        shares = language_shares(project.documents.sample_texts(*_SAMPLE))
        project.remember(_LANGUAGES, [count, shares])
    return dict(shares)

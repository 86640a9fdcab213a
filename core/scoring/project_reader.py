"""What reads a project's sentiments: the entailment model where it can, and otherwise the project's own encoder."""

from collections.abc import Callable
from dataclasses import dataclass

from rubricator.core.inference.encoder import Encoder
from rubricator.core.inference.encoder_reader import EncoderReader
from rubricator.core.inference.sentiment_reader import SERVED_LANGUAGES, Reader, SentimentReader
from rubricator.core.inference.state_cache import StateCache
from rubricator.core.project import Project
from rubricator.core.scoring.project_encoder import foreign_languages
from rubricator.core.util.errors import Cancelled, RubricatorError
from rubricator.core.util.progress import Progress

_FROM_ANSWERS = "So sentiment is learned from people's answers alone, and the machine gives none until there are some."


@dataclass(frozen=True)
class ChosenReader:
    reader: Reader
    unserved: str = ""  # the names of the languages that the entailment model cannot read
    failure: str = ""  # why it could not be had

    @property
    def note(self) -> str:
        return unserved_note(self.unserved) or (self.failure and f"{self.failure} {_FROM_ANSWERS}")


def unserved_languages(project: Project) -> str:
    return foreign_languages(project, SERVED_LANGUAGES)


def unserved_note(languages: str) -> str:
    return languages and f"No sentiment model reads {languages}. {_FROM_ANSWERS}"


def choose_reader(project: Project, encoder: Callable[[], Encoder], progress: Progress) -> ChosenReader:
    failure = ""
    if not (unserved := unserved_languages(project)):
        try:
            return ChosenReader(SentimentReader.open(progress))
        except Cancelled:
            raise
        except RubricatorError as error:
            failure = str(error)
    cache = StateCache(project.cache_folder, encoder(), project.cache_limit)
    return ChosenReader(EncoderReader(cache), unserved, failure)

"""Taking the words that only one or two documents hold out of texts that leave the project."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain

import regex

from rubricator.core.domain.rare_words import common_among
from rubricator.core.domain.words import WORD
from rubricator.core.project import Project
from rubricator.core.util.progress import Progress, Step

_SAMPLE = (50_000, 4000)  # texts, and characters of each; counting too few only takes out more
_TEXTS_A_STEP = 500
_WORD_AND_SPACE = regex.compile(rf"({WORD.pattern}) ?", regex.V1)


def counted_texts(project: Project, progress: Progress, also: Sequence[str] = ()) -> Iterator[str]:
    """Those in which a word's documents are counted."""
    progress(Step("Counting words"))
    sample = project.documents.sample_texts(*_SAMPLE)
    for done, text in enumerate(chain(also, sample)):
        if not done % _TEXTS_A_STEP:
            progress(Step("Counting words", done, len(also) + len(sample)))
        yield text


def rare_word_remover(project: Project, texts: Sequence[str], progress: Progress) -> Callable[[str], str]:
    """For those texts of the project."""
    common = common_among((text, WORD.findall(text.lower())) for text in counted_texts(project, progress, texts))

    def remove(text: str) -> str:
        return _WORD_AND_SPACE.sub(lambda found: found[0] * (found[1].lower() in common), text).strip() or "…"

    return remove

"""The words and phrases that people mark as evidence for a label, or as no evidence."""

import re
import textwrap
from collections.abc import Iterable, Mapping
from dataclasses import replace

from rubricator.core.domain.labels import Label
from rubricator.core.domain.words import word_spans
from rubricator.core.util.errors import RubricatorError

MAX_PHRASES = 100  # for each label
MAX_PHRASE_LENGTH = 60


def words_of(label: Label) -> dict[str, bool]:
    """Each phrase, and whether it is evidence."""
    evidence, ignored = label.evidence_words.splitlines(), label.ignored_words.splitlines()
    return dict.fromkeys(evidence, True) | dict.fromkeys(ignored, False)


def phrases_of(label: Label, *, is_evidence: bool) -> list[str]:
    return [phrase for phrase, verdict in words_of(label).items() if verdict is is_evidence]


def verdict_on(label: Label, phrase: str) -> bool | None:
    return {own.casefold(): verdict for own, verdict in words_of(label).items()}.get(phrase.casefold())


def occurrences(text: str, phrases: Iterable[str]) -> list[tuple[int, int]]:
    """Where any of them stands as whole words, in any case."""
    wanted = [r"\s+".join(map(re.escape, phrase.split())) for phrase in phrases]
    if not wanted:
        return []
    starts, ends = map(set, word_spans(text).T.tolist())
    found = (match.span() for pattern in wanted for match in re.finditer(pattern, text, re.IGNORECASE))
    return sorted(span for span in found if span[0] in starts and span[1] in ends)


def with_words(label: Label, changed: Mapping[str, bool | None]) -> Label:
    """A phrase replaces one that differs only in case. With None, it is forgotten."""
    words = {phrase.casefold(): (phrase, verdict) for phrase, verdict in words_of(label).items()}
    for written, verdict in changed.items():
        phrase = checked_phrase(written)
        if verdict is None:
            words.pop(phrase.casefold(), None)
        else:
            words[phrase.casefold()] = (words.get(phrase.casefold(), (phrase,))[0], verdict)
    evidence, ignored = ("\n".join(phrase for phrase, own in words.values() if own is kind) for kind in (True, False))
    return replace(label, evidence_words=evidence, ignored_words=ignored)


def with_words_of(label: Label, others: Iterable[Label]) -> Label:
    """Where they disagree, the label keeps its own verdict."""
    theirs = {phrase: verdict for other in others for phrase, verdict in words_of(other).items()}
    return with_words(with_words(label, theirs), words_of(label))


def as_phrases(passage: str) -> list[str]:
    """In pieces that can each be marked."""
    pieces = (each for part in passage.split(";") for each in textwrap.wrap(part, MAX_PHRASE_LENGTH))
    return [checked_phrase(each) for each in pieces if len(word_spans(each))]


def checked_phrase(written: str) -> str:
    """From the start of its first word to the end of its last, on one line."""
    phrase = " ".join(written.encode(errors="replace").decode().split())
    if len(phrase) > MAX_PHRASE_LENGTH:
        raise RubricatorError(f"A phrase may have {MAX_PHRASE_LENGTH} characters at most. Choose a few words.")
    if not len(spans := word_spans(phrase)):
        raise RubricatorError(f"“{phrase}” has no word in it, so a model cannot learn from it.")
    if ";" in (phrase := phrase[spans[0, 0] : spans[-1, 1]]):
        raise RubricatorError("A phrase cannot hold a semicolon, which stands between phrases. Mark each part alone.")
    return phrase

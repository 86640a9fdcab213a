"""Which languages a set of texts is written in."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any

import regex

from rubricator.core.domain.words import WORD

_READ = 400  # characters of each text
_NOT_PROSE = regex.compile(r"\S*[@#/_]\S*")  # handles, tags, links and addresses
_FEWEST_WORDS, _FEWEST_BYTES = 4, 45  # the bytes are for scripts without spaces, such as Thai
_SURE = 0.6
_RARELY_RIGHT = {"an", "eo", "la", "lb", "oc", "vo", "wa"}  # they take jargon, and texts of larger neighbours
_FEWEST_TEXTS, _STRAY, _REAL = 3, 0.02, 0.05


def language_shares(texts: Iterable[str]) -> dict[str, float]:
    """By ISO 639-1 code, its share of the texts whose language can be told, the largest first.

    The first call loads a model, which takes a second, so it belongs on a worker thread.
    """
    found, tried = defaultdict[str, list[int]](list), 0
    for text, copies in Counter(text[:_READ] for text in texts).items():
        words = [word for word in WORD.findall(_NOT_PROSE.sub(" ", text)) if not any(map(str.isdigit, word))]
        is_long_enough = len(words) >= _FEWEST_WORDS or len("".join(words).encode()) >= _FEWEST_BYTES
        if is_long_enough and not all(map(str.istitle, words)):  # names tell nothing
            tried += 1
            code, confidence = _identifier().classify(" ".join(words))
            if confidence >= _SURE:
                found["no" if code == "nn" else code].append(copies)
    fewest = max(min(_FEWEST_TEXTS, tried / 2), _STRAY * tried)  # different texts: a few are always mistaken
    counts = Counter({code: sum(copies) for code, copies in found.items() if len(copies) >= fewest})
    return {code: count / counts.total() for code, count in counts.most_common()}


def languages_of(texts: Iterable[str]) -> list[str]:
    return main_languages(language_shares(texts))


def main_languages(shares: Mapping[str, float]) -> list[str]:
    """Those of at least a twentieth of the texts, the commonest first. English, if none can be told."""
    return [code for code, share in shares.items() if share >= _REAL] or ["en"]


def language_name(code: str) -> str:
    """In English."""
    from iso639 import Lang

    return regex.sub(r"^Modern | \(.*", "", Lang(code).name)


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    identifier.set_languages([code for code in identifier.labels if len(code) == 2 and code not in _RARELY_RIGHT])
    return identifier

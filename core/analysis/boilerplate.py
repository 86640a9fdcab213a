"""Passages that stand word for word in many texts beside their own content, such as a signature or a template line."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

import regex

from rubricator.core.domain.words import WORD, Span

_SEGMENT = regex.compile(r"[^\n]+?(?:[.!?]+(?=\s)|[。！？]+|$)", regex.MULTILINE)  # a sentence, or the rest of a line
_DIGITS = regex.compile(r"\d+")
_FEWEST_WORDS, _FEWEST_AT_AN_END, _MOST_AT_AN_END = 2, 4, 30
_FEWEST_LEFT = 3  # words; a text with fewer is a stock answer


def repeated_passages(texts: Mapping[int, str], fewest_texts: int) -> list[dict[int, Span]]:
    """Each passage as its place in each text. Case, punctuation and numbers may differ. The commonest comes first."""
    words = {each: [found.span() for found in WORD.finditer(text)] for each, text in texts.items()}

    def key(each: int, span: Span) -> str:
        return _DIGITS.sub("0", " ".join(WORD.findall(texts[each][slice(*span)].casefold())))

    candidates = {
        each: {span: key(each, span) for span in _candidates(text, words[each])} for each, text in texts.items()
    }
    counts = Counter(found for own in candidates.values() for found in set(own.values()))
    passages: defaultdict[str, dict[int, Span]] = defaultdict(dict)
    for each, own in candidates.items():
        common = {span: counts[found] for span, found in own.items() if counts[found] >= fewest_texts}
        for start, end in _joined(texts[each], _without_chance_extensions(common)):
            if sum(not start <= first < end for first, _ in words[each]) >= _FEWEST_LEFT:
                passages[key(each, (start, end))][each] = (start, end)
    return sorted((each for each in passages.values() if len(each) >= fewest_texts), key=lambda each: -len(each))


def _candidates(text: str, words: Sequence[Span]) -> Iterator[Span]:
    """Whole sentences and lines, and the text's first or last few words."""
    for segment in _SEGMENT.finditer(text):
        if len(inside := list(WORD.finditer(text, *segment.span()))) >= _FEWEST_WORDS:
            yield inside[0].start(), inside[-1].end()
    for count in range(_FEWEST_AT_AN_END, min(_MOST_AT_AN_END, len(words)) + 1):
        yield words[0][0], words[count - 1][1]
        yield words[-count][0], words[-1][1]


def _without_chance_extensions(counts: Mapping[Span, int]) -> list[Span]:
    """A signature's texts share the word before it now and then, which does not make that word a part of it."""
    return [
        (start, end)
        for (start, end), count in counts.items()
        if not any(start <= first and last <= end and other > 2 * count for (first, last), other in counts.items())
    ]


def _joined(text: str, spans: Sequence[Span]) -> list[Span]:
    """Those with no word between them become one."""
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and (start <= joined[-1][1] or not WORD.search(text, joined[-1][1], start)):
            joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
        else:
            joined.append((start, end))
    return joined

"""Noticing that an encoder cannot read the script that documents are written in."""

import unicodedata
from collections import Counter
from collections.abc import Sequence

import regex

from rubricator.core.inference.splitter import Splitter
from rubricator.core.util.errors import Message, Remedy

_SAMPLE_CHARACTERS = 500  # of each text
_TOO_MANY = 0.25  # of all letters
_WORD = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]|[[\p{L}\p{M}]--[\p{Han}\p{Hiragana}\p{Katakana}]]+", regex.V1)
_NEVER_A_TOKEN = "\U0001d306"
_SCRIPT_NAMES = {"CJK": "Chinese", "HIRAGANA": "Japanese", "KATAKANA": "Japanese", "HANGUL": "Korean"}


def script_warning(splitter: Splitter, texts: Sequence[str]) -> str:
    """A word counts as unread if it has an unknown token, or is of another script than Latin and spelled out."""
    words = Counter(word for text in texts for word in _WORD.findall(text[:_SAMPLE_CHARACTERS]))
    unknown = {
        token
        for token in splitter.token_ids([_NEVER_A_TOKEN])[0]
        if "unk" in str(splitter.tokenizer.id_to_token(token)).lower()
    }
    unread: Counter[str] = Counter()
    for (word, count), tokens in zip(words.items(), splitter.token_ids(list(words)), strict=True):
        script = unicodedata.name(word[0], "?").split()[0]
        if script != "LATIN" and (unknown & set(tokens) or len(tokens) >= len(word) > 3):
            unread[_SCRIPT_NAMES.get(script, script.title())] += count * len(word)
    if unread.total() <= _TOO_MANY * sum(len(word) * count for word, count in words.items()):
        return ""
    return Message(
        f"The encoder cannot read most of the {unread.most_common(1)[0][0]} script in these documents, so suggestions "
        "will be poor. Choose a multilingual encoder.",
        Remedy.CHOOSE_ENCODER,
    )

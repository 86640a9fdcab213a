"""The published models' words: a tokenizer made from the examples, and a vector for each word."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import torch
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers
from torch import Tensor

from rubricator.core.errors import RubricatorError, explain_os_errors
from rubricator.core.progress import Progress, Step

SIZE = 50_000
_UNKNOWN = "[UNK]"
_COUNTED_CHARACTERS = 8000


def make_tokenizer(texts: Iterable[str], path: Path) -> dict[str, int]:
    """Writes it, and returns its vocabulary: the commonest words, in lower case."""
    normalizer, splitter = normalizers.BertNormalizer(), pre_tokenizers.BertPreTokenizer()
    normalized = (normalizer.normalize_str(text[:_COUNTED_CHARACTERS]) for text in texts)
    counts = Counter(word for text in normalized for word, _ in splitter.pre_tokenize_str(text))
    vocabulary = {word: number for number, word in enumerate([_UNKNOWN, *dict(counts.most_common(SIZE - 1))])}
    tokenizer = Tokenizer(models.WordLevel(vocabulary, unk_token=_UNKNOWN))
    tokenizer.normalizer, tokenizer.pre_tokenizer = normalizer, splitter
    path.parent.mkdir()
    tokenizer.save(str(path))
    return vocabulary


def word_vectors(vocabulary: dict[str, int], width: int, glove: Path | None, progress: Progress) -> Tensor:
    """Random ones of that width, or GloVe's of its own width, with random ones for the words that it lacks."""
    found = _read_glove(glove, vocabulary, progress) if glove else {}
    if found:
        known = torch.from_numpy(np.array(list(found.values()), np.float32))
        vectors = torch.randn(len(vocabulary), known.shape[1]) * known.std()
        vectors[[vocabulary[word] for word in found]] = known
    else:
        vectors = torch.randn(len(vocabulary), width) * 0.1
    vectors[vocabulary[_UNKNOWN]] = 0  # training may never meet it
    return vectors


def _read_glove(path: Path, vocabulary: dict[str, int], progress: Progress) -> dict[str, list[float]]:
    found: dict[str, list[float]] = {}
    width = 0
    with explain_os_errors(f"read {path}"), path.open(encoding="utf-8-sig", errors="replace") as file:
        for number, line in enumerate(file, 1):
            if number % 20_000 == 1:
                progress(Step(f"Reading {path.name}", number))
            word, _, rest = line.partition(" ")
            if not width and len(rest.split()) > 1:  # word2vec's text format begins with a line of two counts
                width = len(rest.split())
            # A longer line is a word with spaces in it, which some GloVe files have.
            if width and word in vocabulary and word not in found and len(values := rest.split()) <= width:
                try:
                    found[word] = np.array(values, np.float32).reshape(width).tolist()
                except ValueError as error:
                    raise RubricatorError(f"Line {number} of {path.name} is not a word and {width} numbers.") from error
    if not found:
        raise RubricatorError(
            f"{path.name} has none of the documents' words. Each line must be a word and its numbers."
        )
    return found

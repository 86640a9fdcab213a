"""The published models' words: a tokenizer made from the project's texts, and a vector for each word."""

from collections import Counter
from collections.abc import Container, Iterator, Sequence
from itertools import chain
from pathlib import Path

import numpy as np
import torch
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers
from torch import Tensor

from rubricator.core.analysis.function_words import is_function_word
from rubricator.core.domain.rare_words import common_among
from rubricator.core.domain.words import is_unspaced
from rubricator.core.training.job import Job
from rubricator.core.util.errors import RubricatorError, explain_os_errors
from rubricator.core.util.progress import Progress, Step

SIZE = 50_000
_UNKNOWN = "[UNK]"
_COUNTED_CHARACTERS = 8000
_FEWEST_WHEN_CLEAN = 5
_TEXTS_A_STEP = 500


def make_vocabulary(job: Job, width: int, tokenizer: Path, progress: Progress) -> Tensor:
    """Writes the tokenizer, and returns its words' vectors. They have that width, unless a file gives them its own."""
    examples = [example.text for example in job.examples]
    taught, in_corpus = Counter[str](), Counter[str]()
    common = common_among(chain(_counting(examples, taught, progress), _counting(job.corpus, in_corpus, progress)))
    counts = taught | in_corpus  # the larger of the two, since the corpus holds examples too
    clean, spare = job.options.clean, SIZE * job.options.freeze_vectors
    ranked = [word for word, count in counts.most_common() if word in common and not (clean and _is_noise(word, count))]
    # Frozen vectors show nothing of the documents, so the file's first words stand in for the rare ones.
    found = _read_glove(Path(job.options.glove), set(ranked), spare, progress) if job.options.glove else {}
    of_file = (word for word in found if not (clean and _is_noise(word, _FEWEST_WHEN_CLEAN)))
    # A word that neither an example nor the file explains would keep its random vector.
    words = list(dict.fromkeys([_UNKNOWN, *(word for word in ranked if word in taught or word in found), *of_file]))
    words = words[:SIZE]
    if len(words) == 1:
        advice = "Train without cleaning." if clean else "Review more documents."
        raise RubricatorError(f"No word of the reviewed documents is common enough to learn from. {advice}")
    _write_tokenizer(words, tokenizer, drops_unknown=job.options.clean)
    return _vectors(words, found, width)


def _counting(texts: Sequence[str], counts: Counter[str], progress: Progress) -> Iterator[tuple[str, list[str]]]:
    """Yields each text with its words, and adds those to the counts."""
    normalizer, splitter = normalizers.BertNormalizer(), pre_tokenizers.BertPreTokenizer()
    for number, text in enumerate(texts):
        if not number % _TEXTS_A_STEP:
            progress(Step("Counting words", number, len(texts)))
        words = [word for word, _ in splitter.pre_tokenize_str(normalizer.normalize_str(text[:_COUNTED_CHARACTERS]))]
        counts.update(words)
        yield text, words


def _is_noise(word: str, count: int) -> bool:
    return count < _FEWEST_WHEN_CLEAN or (len(word) == 1 and not is_unspaced(word)) or is_function_word(word)


def _write_tokenizer(words: Sequence[str], path: Path, *, drops_unknown: bool) -> None:
    numbers = {word: number for number, word in enumerate(words)}
    # BPE with no merges spells an unknown word in letters, and drops those, which a clean vocabulary lacks.
    model = models.BPE(numbers, [], ignore_merges=True) if drops_unknown else models.WordLevel(numbers, _UNKNOWN)
    tokenizer = Tokenizer(model)
    tokenizer.normalizer, tokenizer.pre_tokenizer = normalizers.BertNormalizer(), pre_tokenizers.BertPreTokenizer()
    path.parent.mkdir()
    tokenizer.save(str(path))


def _vectors(words: Sequence[str], found: dict[str, Tensor], width: int) -> Tensor:
    """The file's, and random ones for the words that it lacks."""
    if rows := [row for row, word in enumerate(words) if word in found]:
        known = torch.stack([found[words[row]] for row in rows])
        vectors = torch.randn(len(words), known.shape[1]) * known.std()
        vectors[rows] = known
    else:
        vectors = torch.randn(len(words), width) * 0.1
    vectors[0] = 0  # training may never meet the unknown word
    return vectors


def _read_glove(path: Path, vocabulary: Container[str], first: int, progress: Progress) -> dict[str, Tensor]:
    """The vectors of those words, and of the lower-case words in that many first lines."""
    found: dict[str, Tensor] = {}
    width = 0
    with explain_os_errors(f"read {path}"), path.open(encoding="utf-8-sig", errors="replace") as file:
        for number, line in enumerate(file, 1):
            if number % 20_000 == 1:
                progress(Step(f"Reading {path.name}", number))
            word, _, rest = line.partition(" ")
            if not width and len(rest.split()) > 1:  # word2vec's text format begins with a line of two counts
                width = len(rest.split())
            is_wanted = word in vocabulary or (number <= first and word.isalpha() and word.islower())
            # A longer line is a word with spaces in it, which some GloVe files have.
            if width and is_wanted and word not in found and len(values := rest.split()) <= width:
                try:
                    found[word] = torch.from_numpy(np.array(values, np.float32).reshape(width))
                except ValueError as error:
                    raise RubricatorError(f"Line {number} of {path.name} is not a word and {width} numbers.") from error
    if not found:
        raise RubricatorError(
            f"{path.name} has none of the documents' words. Each line must be a word and its numbers."
        )
    return found

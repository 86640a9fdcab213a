"""The words and phrases that people marked as evidence for a label, or as no evidence.

Shapes: B texts, T tokens, P spellings of the phrases, K tokens of a spelling, L labels, D width.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import pad
from torch.nn.utils.rnn import pad_sequence

from rubricator.core.domain.labels import LabelTree
from rubricator.core.inference.splitter import Splitter
from rubricator.core.training.job import TaughtWord

Spelling = tuple[int, ...]  # each token's id and the number of tokens in its word, as one number
_PIECES = 64  # more than a word has


class TaughtWords(nn.Module):
    spellings: Tensor  # [P, K], filled up with -1
    signs: Tensor  # [P, L]: 1 for evidence, and -1 for no evidence
    directions: Tensor  # [P, D]: each phrase's summary, when it is read as a text

    def __init__(
        self, spellings: Sequence[Spelling], signs: Tensor, directions: Tensor, phrases: Sequence[str] = ()
    ) -> None:
        super().__init__()
        self.phrases = phrases
        self.register_buffer("spellings", pad_sequence([torch.tensor(each) for each in spellings], True, -1))
        self.register_buffer("signs", signs)
        self.register_buffer("directions", directions)

    def forward(self, ids: Tensor, pieces: Tensor) -> Tensor:
        """[B, T, P]: 1 where a token is part of that phrase."""
        longest, tokens = self.spellings.shape[1], ids.shape[1]
        codes, unused = pad(_codes(ids, pieces.long()), (0, longest), value=-2)[..., None], self.spellings < 0
        starts = codes[:, :tokens] == self.spellings[:, 0]
        for place in range(1, longest):
            starts = starts & ((codes[:, place : tokens + place] == self.spellings[:, place]) | unused[:, place])
        covered = found = starts.float()
        for place in range(1, longest):
            covered = torch.maximum(covered, pad(found, (0, 0, place, 0))[:, :tokens] * ~unused[:, place])
        return covered

    def features(self, covered: Tensor, summaries: Tensor, tf_idf: Tensor) -> Tensor:
        """[B, 3P]: whether each phrase occurs, and its parts of the text's summary and of its TF-IDF vector."""
        occurs = covered.amax(1)
        in_summary = occurs * torch.relu(summaries @ self.directions.T)
        return torch.cat([occurs, in_summary, (tf_idf[:, None, :] @ covered)[:, 0]], dim=-1)

    def token_features(self, covered: Tensor, summaries: Tensor, tf_idf: Tensor) -> Tensor:
        """[B, T, 3P]: those features, each divided evenly among its phrase's tokens."""
        shares = covered / covered.sum(1, keepdim=True).clamp(min=1)
        return torch.cat([shares] * 3, dim=-1) * self.features(covered, summaries, tf_idf)[:, None, :]

    def weights(self, bonus: Tensor, from_summary: Tensor, weights_of: Callable[[Tensor], Tensor]) -> Tensor:
        """[3P, L]. Evidence adds the bonus. For no evidence, it takes back what the label got from the phrase.

        `from_summary` [P, L] is each phrase's score as a text. `weights_of` gives the weights [..., L] of token ids.
        """
        used = (self.spellings >= 0).float()[..., None]
        from_tokens = (weights_of(self.spellings.clamp(min=0) // _PIECES) * used).sum(1) / used.sum(1)
        taken_back = [-torch.relu(each) * (self.signs < 0) for each in (from_summary, from_tokens)]
        return torch.cat([bonus * (self.signs > 0), *taken_back])


def inherited_words(
    words: Sequence[TaughtWord], tree: LabelTree, outputs: Sequence[int | None]
) -> list[list[TaughtWord]]:
    """Each output's, with its own last. A parent's words hold for the labels under it, unless those say otherwise."""
    held: defaultdict[int | None, dict[str, TaughtWord]] = defaultdict(dict)
    for word in sorted(words, key=lambda word: len(tree.ancestors(word.label_id))):
        for label_id in tree.branch(word.label_id):
            held[label_id].pop(word.phrase.casefold(), None)
            held[label_id][word.phrase.casefold()] = word
    return [list(held[label_id].values()) for label_id in outputs]


def taught_words(
    words: Sequence[Sequence[TaughtWord]], splitter: Splitter, summarise: Callable[[Sequence[str]], Tensor]
) -> TaughtWords | None:
    """`words` are those of each output."""
    spellings = {phrase: _spellings(phrase, splitter) for phrase in {word.phrase for own in words for word in own}}
    signs: defaultdict[Spelling, Tensor] = defaultdict(lambda: torch.zeros(len(words)))
    phrases: dict[Spelling, str] = {}
    for column, own in enumerate(words):
        for word in own:
            for spelling in spellings[word.phrase]:
                signs[spelling][column], phrases[spelling] = 1 if word.is_evidence else -1, word.phrase
    written = list(phrases.values())
    return TaughtWords(list(signs), torch.stack([*signs.values()]), summarise(written), written) if signs else None


def _spellings(phrase: str, splitter: Splitter) -> list[Spelling]:
    """Many tokenizers give a word other tokens in another case, or after a space."""
    found: dict[Spelling, None] = {}
    for written in (phrase, phrase.lower(), phrase.capitalize(), phrase.title(), phrase.upper()):
        for before in ("", " "):
            split = splitter.split(before + written)
            ids, ends = torch.from_numpy(split.windows[0]), torch.from_numpy(split.word_spans[:, 1])
            is_known = splitter.unknown_id not in split.windows[0].tolist()  # or it would match every unknown word
            if is_known and len(split.windows) == 1 and len(inside := ends.nonzero()[:, 0]):
                pieces = (ends[:, None] == ends).sum(1)
                found[tuple(_codes(ids, pieces * (ends > 0))[inside[0] : inside[-1] + 1].tolist())] = None
    return list(found)


def _codes(ids: Tensor, pieces: Tensor) -> Tensor:
    """With the number of pieces, "share" does not match the start of "shareholder". It is 0 outside any word."""
    return ids * _PIECES + pieces.clamp(max=_PIECES - 1)

"""Files that the answers do not come from, and how many of their documents may be on subjects that are new."""

import math
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rubricator.core.analysis.intervals import Estimate
from rubricator.core.analysis.novelty import FEWEST_COMPARED, Novelty, compare
from rubricator.core.analysis.quality import FEWEST_DOCUMENTS
from rubricator.core.analysis.similarity import Vectors
from rubricator.core.domain.deciders import Status
from rubricator.core.estimation.label_matrices import group_sizes
from rubricator.core.estimation.random_answers import FEWEST_RANDOM, JudgedSuggestion, RandomAnswers
from rubricator.core.estimation.training_mix import TrainingMix
from rubricator.core.project import Project
from rubricator.core.review.queues import Queue, random_draws
from rubricator.core.scoring.scorer import Score
from rubricator.core.store.id_arrays import Ids
from rubricator.core.store.models import ModelInfo
from rubricator.core.training.held_out import without_copies
from rubricator.core.util.progress import Progress, silent

_MOST_COMPARED = 800  # documents on each side
_MOST_FILES = 4  # the largest; the others are compared as one
_MOST_OF_THE_ANSWERS = 2 / 3  # a file that has more is what the model learned from
_FOUND_ONE_IN = 3  # at worst, so many documents on new subjects go with each that the comparison finds
_UNCOMPARED = 0.04  # is taken for the share that it finds, where it cannot be made
_EXAMPLES, _MOST_ANSWERS = 200, 5000


@dataclass(frozen=True, eq=False)
class NewFile:
    name: str
    ids: Ids
    encoder: str | None
    novelty: Novelty | None
    most_novel: list[int]  # some of its documents that are unlike all answered ones, the least alike first
    judged: list[JudgedSuggestion]  # its own random answers, with copies counted once
    drawn: list[int]  # the documents of all of them

    @property
    def is_unfamiliar(self) -> bool:
        return bool(self.novelty and self.novelty.is_beyond_chance)

    @property
    def answers_needed(self) -> int:
        """Drawn at random from it, before a figure can stand for it."""
        return max(0, FEWEST_DOCUMENTS - len(self.drawn)) * self.is_unfamiliar

    @property
    def misfit_share(self) -> Estimate:
        """Of its documents, those for which the scores mean nothing. Other wording alone can make a file unfamiliar,
        so only its own random answers settle this."""
        found = self.novelty.share if self.novelty else _UNCOMPARED
        if not self.is_unfamiliar:
            return Estimate(0, 0, (2 * found + 0.02) * FEWEST_RANDOM / (FEWEST_RANDOM + len(self.judged)))
        shares = np.linspace(0, 0.99, 100)
        scores, is_right = np.array([each for said in self.judged for each in said.suggested]).reshape(-1, 2).T
        chances = (np.outer(1 - shares, scores)).clip(1e-3, 1 - 1e-3)
        fit = np.log(np.where(is_right > 0, chances, 1 - chances)).sum(1)
        weights = np.exp(fit - fit.max()) * ((shares <= _FOUND_ONE_IN * found) + 0.02)
        low, high = shares[weights.cumsum().searchsorted(np.multiply([0.025, 0.975], weights.sum()))].tolist()
        return Estimate(float(np.clip(np.average(shares, weights=weights), low, high)), low, high)

    @property
    def share_without_label(self) -> float:
        """By its own random answers."""
        without = sum(not each.has_label for each in self.judged)
        is_known = self.is_unfamiliar and len(self.judged) >= FEWEST_RANDOM and without > 1
        return min(without / len(self.judged), self.misfit_share.value) if is_known else 0

    def chances(self, project: Project, ids: Ids, shares: Sequence[float]) -> NDArray[np.float64]:
        """[shares, ids]: that each of those documents is on a new subject, if that share of the file is."""
        found = np.outer(shares, np.ones(len(ids)))
        for some, vectors in project.vectors.pages(ids.tolist(), self.encoder) if self.is_unfamiliar else ():
            assert self.novelty
            novelty = self.novelty.of(vectors)
            found[:, ids.searchsorted(some)] = [self.novelty.chances(novelty, each) * (each > 0) for each in shares]
        return found

    def fits_no_label(self, project: Project, ids: Ids, confidences: NDArray[np.floating]) -> NDArray[np.bool_]:
        """Where that is likelier than the suggestion. A few answers cannot teach a model all that no label fits."""
        if not (share := self.share_without_label):
            return np.zeros(len(ids), bool)
        (chances,) = self.chances(project, ids, [share])
        return np.asarray(chances > (1 - chances) * confidences)


def shuffled(ids: Ids, count: int, weights: NDArray[np.float64] | None = None, keys: Ids | None = None) -> Ids:
    """At most that many, in an order that is as good as random, and always the same for the same `keys`."""
    mixed = (ids if keys is None else keys).astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    places = ((mixed ^ (mixed >> np.uint64(31))) * np.uint64(0xBF58476D1CE4E5B9)) / 2.0**64
    places = places if weights is None else -np.log1p(-places.clip(max=1 - 1e-12)) / weights
    head = np.argpartition(places, count - 1)[:count] if count < len(ids) else np.arange(len(ids))
    return ids[head[np.argsort(places[head])]]


def unfamiliar_files(
    project: Project, model: ModelInfo, score: Score | None = None, progress: Progress = silent
) -> list[NewFile]:
    """Without `score`, only the documents that are encoded already are compared."""
    tree = project.tree()
    mix, answers = TrainingMix.of(project, model, tree), RandomAnswers.of(project, model, tree, progress)
    files = new_files(project, mix, answers, lambda ids: score and len(ids) and score(ids.tolist(), math.inf))
    return [each for each in files if each.is_unfamiliar]


def draws_from(project: Project, files: Sequence[NewFile], count: int, chance: random.Random | None = None) -> Queue:
    """At random, from the first file that lacks such answers, or else from all of them."""
    chosen = [each for each in files if each.answers_needed][:1] or files
    return random_draws(project, count, np.concatenate([np.zeros(0, np.int64), *(each.ids for each in chosen)]), chance)


def new_files(
    project: Project, mix: TrainingMix, answers: RandomAnswers, encode: Callable[[Ids], object]
) -> list[NewFile]:
    """`encode` is given the documents that lack an embedding for the comparison."""
    parts, weights, found = mix.parts, mix.weights(), []
    sizes, examples = (group_sizes(parts, each) for each in (mix.ids, mix.examples))
    is_new = (sizes > examples) & (examples < _MOST_OF_THE_ANSWERS * examples.sum())
    ranked = [each for each in np.argsort(-sizes, kind="stable").tolist() if is_new[each]]
    alone = [each for each in ranked[:_MOST_FILES] if sizes[each] >= 3 * FEWEST_COMPARED]
    together = [each for each in ranked if each not in alone and examples[each] < FEWEST_RANDOM]
    for chosen in filter(None, [*([each] for each in alone), together]):
        is_inside = np.isin(parts.of[mix.ids], chosen)
        ids, others = mix.ids[is_inside], mix.ids[~is_inside & (weights[mix.ids] > 0)]
        size = min(_MOST_COMPARED, len(ids), len(others))
        sides = shuffled(others, size, weights[others]).tolist(), shuffled(ids, size).tolist()
        if size >= FEWEST_COMPARED:
            encode(np.setdiff1d(both := np.concatenate(sides), project.vectors.encoded_among(both)))
        encoder = project.vectors.encoder_of(sides[1][0]) if size else None
        novelty, new = _compared(project, sides, encoder)
        if novelty and novelty.is_beyond_chance:  # perhaps only by forwards, which are slow to look for
            novelty, new = _compared(project, [without_copies(project, each) for each in sides], encoder)
        most_novel = []
        if novelty and novelty.is_beyond_chance:
            order = np.argsort(-novelty.of(np.array(list(new.values()))), kind="stable")
            most_novel = np.array(list(new))[order[: min(_EXAMPLES, round(novelty.share * len(new)))]].tolist()
        more = f" and {len(chosen) - 1:,} more of the files" * (len(chosen) > 1)
        judged = {
            each: said for each, said in answers.judged.items() if each < len(parts.of) and parts.of[each] in chosen
        }
        drawn = sorted({*judged, *(_drawn_at_random(project, ids) if most_novel else ())})
        name = parts.names[chosen[0]] + more
        found.append(NewFile(name, ids, encoder, novelty, most_novel, list(judged.values()), drawn))
    return found


def _drawn_at_random(project: Project, ids: Ids) -> list[int]:
    read = shuffled(np.intersect1d(ids, project.arrays.having(Status.READ)), _MOST_ANSWERS).tolist()
    return [each for each, review in project.documents.reviews(read).items() if review.is_random_sample()]


def _compared(
    project: Project, sides: Sequence[list[int]], encoder: str | None
) -> tuple[Novelty | None, dict[int, Vectors]]:
    """With the vectors of the second side."""
    found = project.vectors.many([each for side in sides for each in side], encoder)
    known, new = ({each: found[each] for each in side if each in found} for side in sides)
    return compare(*(np.array(list(each.values())) for each in (known, new))), new

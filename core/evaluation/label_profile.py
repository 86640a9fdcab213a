"""A label across the project: its strongest words and phrases, for and against, and the shortcuts that carry it."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import mean

from rubricator.core.analysis.boilerplate import repeated_passages
from rubricator.core.analysis.function_words import function_words
from rubricator.core.domain.documents import Document
from rubricator.core.domain.filters import Filter
from rubricator.core.domain.words import without_words
from rubricator.core.inference.evidence import WordWeight
from rubricator.core.inference.predictor import Predictor
from rubricator.core.project import Project
from rubricator.core.scoring.project_encoder import project_languages
from rubricator.core.util.progress import Progress, Step, silent

_MEMBERS, _MEMBERS_IF_OCCLUDED = 200, 30  # documents that are read, beside as many others
_LONGEST_PHRASE = 3  # words
_FEWEST_DOCUMENTS = 2  # with a word; a phrase needs one more
_UNSEEN_DOCUMENTS = 4  # in which a term is taken to count for nothing, so that a few cannot put it first
_REDUNDANT = 0.7  # of a term's documents, if a stronger term with one of its words has them too
_FEWEST_WITH_A_PASSAGE, _SHARE_WITH_A_PASSAGE = 4, 0.05
_MOST_PASSAGES, _TRIED_WITHOUT = 8, 20
_SEARCHED = 20_000  # characters of each document
_LEAST_DROP = 0.1  # of the mean score
_LEAST_LIFT = 3  # how many times as common a shortcut is among the label's documents


@dataclass(frozen=True)
class Term:
    text: str
    weight: float  # its mean contribution to the label's logit, in a document that has it
    document_ids: list[int]  # of those that were read


@dataclass(frozen=True)
class Shortcut:
    text: str
    document_ids: list[int]  # of the label's that were read
    elsewhere: int  # of the other documents that were read
    score: float  # the label's mean, in some of those documents...
    score_without: float  # ...and once the passage is deleted


@dataclass(frozen=True)
class LabelProfile:
    members: int  # documents that were searched for shortcuts, and that have the label as an answer or a suggestion
    others: int
    read: tuple[int, int]  # how many of each the terms come from
    in_favour: list[Term]  # the strongest first
    against: list[Term]
    shortcuts: list[Shortcut]


def profile_label(
    project: Project, predictor: Predictor, label_id: int, count: int, progress: Progress = silent
) -> LabelProfile:
    """From documents that are spread over the corpus. Copies count once."""
    predictor = predictor.cached_in(project.cache_folder, project.cache_limit)
    filters = (Filter(label=label_id, people_only=True), Filter(suggested=label_id))
    member_ids = {each for wanted in filters for each in project.documents.matching(wanted)}
    members = _distinct(project, sorted(member_ids)[:: math.ceil(len(member_ids) / _MEMBERS) or 1])
    other_ids = [each for each in project.documents.sample(3 * _MEMBERS) if each not in member_ids]
    others = _distinct(project, other_ids[: _MEMBERS if members else 0])
    stride = math.ceil(len(members) / _MEMBERS_IF_OCCLUDED) if predictor.needs_occlusion else 1
    some_members, some_others = (
        members[:: stride or 1],
        others[: _MEMBERS_IF_OCCLUDED if predictor.needs_occlusion else None],
    )
    read = [*some_members, *some_others]
    ignored = function_words(project_languages(project))
    weights: defaultdict[str, defaultdict[int, float]] = defaultdict(lambda: defaultdict(float))

    def words_of(document: Document, step: Step) -> list[WordWeight]:
        progress(step)
        explained = predictor.explain(document.text, predictor.context_of(document.meta), lambda _: progress(step))
        return found.words if (found := explained.contributions(label_id)) else []

    for done, document in enumerate(read):
        words = words_of(document, Step("Reading documents", done, len(read)))
        for term, weight in _terms_of(document.text, words, ignored):
            weights[term][document.id] += weight
    in_favour, against = (_strongest(weights, sign, count) for sign in (1, -1))
    shortcuts = _shortcuts(predictor, label_id, members, others, progress)
    return LabelProfile(
        len(members), len(others), (len(some_members), len(some_others)), in_favour, against, list(shortcuts)
    )


def _distinct(project: Project, document_ids: Sequence[int]) -> list[Document]:
    return list({each.text.casefold(): each for each in project.documents.many(document_ids)}.values())


def _terms_of(text: str, words: Sequence[WordWeight], ignored: Collection[str]) -> Iterator[tuple[str, float]]:
    """A phrase has only spaces between its words, and its first and last count the same way."""
    words = sorted(words, key=lambda word: word.start)
    is_content = [text[word.start : word.end].casefold().replace("’", "'") not in ignored for word in words]
    for first in (place for place, counts in enumerate(is_content) if counts):
        for last in range(first, min(first + _LONGEST_PHRASE, len(words))):
            if last > first and text[words[last - 1].end : words[last].start] not in ("", " "):
                break
            if is_content[last] and words[first].weight * words[last].weight > 0:
                yield (
                    text[words[first].start : words[last].end].lower(),
                    sum(one.weight for one in words[first : last + 1]),
                )


def _strongest(weights: Mapping[str, Mapping[int, float]], sign: int, count: int) -> list[Term]:
    strengths = {
        term: sign * sum(own.values()) / (len(own) + _UNSEEN_DOCUMENTS)
        for term, own in weights.items()
        if len(own) >= _FEWEST_DOCUMENTS + (" " in term)
    }
    chosen: list[Term] = []
    for term in sorted((each for each in strengths if strengths[each] > 0), key=lambda each: -strengths[each]):
        own, related = weights[term], (each for each in chosen if set(each.text.split()) & set(term.split()))
        if not any(len(own.keys() & each.document_ids) >= _REDUNDANT * len(own) for each in related):
            chosen.append(Term(term, mean(own.values()), list(own)))
        if len(chosen) == count:
            break
    return sorted(chosen, key=lambda each: -abs(each.weight))


def _shortcuts(
    predictor: Predictor, label_id: int, members: Sequence[Document], others: Sequence[Document], progress: Progress
) -> Iterator[Shortcut]:
    """Repeated passages that are far commoner under the label, and without which its score falls."""
    by_id = {each.id: each for each in (*members, *others)}
    member_ids, encoder = {each.id for each in members}, predictor.view_encoder.uncached()

    def mean_score(documents: Sequence[Document]) -> float:
        encoded = encoder.encode(
            [each.text for each in documents], [predictor.context_of(each.meta) for each in documents]
        )
        return mean(
            each.suggestion.scores.get(label_id, 0) for each in predictor.predict_encoded(encoded, attention=False)
        )

    fewest = max(_FEWEST_WITH_A_PASSAGE, round(_SHARE_WITH_A_PASSAGE * len(members)))
    progress(Step("Looking for shortcuts"))
    passages = repeated_passages({each.id: each.text[:_SEARCHED] for each in by_id.values()}, fewest)
    for passage in passages[:_MOST_PASSAGES]:
        own = [each for each in passage if each in member_ids]
        elsewhere = len(passage) - len(own)
        if len(own) >= fewest and len(own) * len(others) >= _LEAST_LIFT * elsewhere * len(members):
            progress(Step("Looking for shortcuts"))
            tried = [by_id[each] for each in own[:_TRIED_WITHOUT]]
            score = mean_score(tried)
            without = mean_score([replace(each, text=without_words(each.text, [passage[each.id]])) for each in tried])
            if score - without >= _LEAST_DROP:
                yield Shortcut(" ".join(tried[0].text[slice(*passage[own[0]])].split()), own, elsewhere, score, without)

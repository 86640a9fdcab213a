"""Comparing the people who answered the same documents."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from itertools import combinations
from typing import Any

from rubricator.core.analysis.agreement import Unit, alpha, kappa
from rubricator.core.analysis.intervals import Estimate
from rubricator.core.domain.disputes import overrules
from rubricator.core.domain.documents import Origin, Review
from rubricator.core.domain.filters import Filter, Show
from rubricator.core.domain.labels import LabelTree
from rubricator.core.project import Project
from rubricator.core.util.progress import Progress, Step, silent


@dataclass(frozen=True)
class LabelAgreement:
    label_id: int
    alpha: Estimate | None
    given: int  # documents to which somebody gave it
    differing: list[int]  # those of them on which somebody said no


@dataclass(frozen=True)
class PairAgreement:
    people: tuple[str, str]
    documents: int
    kappa: float | None
    differing: list[int]


@dataclass(frozen=True)
class Agreement:
    tree: LabelTree
    documents: int
    alpha: Estimate | None
    labels: list[LabelAgreement]
    pairs: list[PairAgreement]
    disputes: int  # that are still to be settled

    def summary(self) -> dict[str, Any]:
        return {
            "documents": self.documents,
            "alpha": self.alpha and self.alpha.value,
            "alpha_low": self.alpha and self.alpha.low,
            "alpha_high": self.alpha and self.alpha.high,
            "disputes": self.disputes,
            "labels": {self.tree.path(each.label_id): each.alpha and each.alpha.value for each in self.labels},
            "pairs": [
                {"annotators": list(each.people), "documents": each.documents, "kappa": each.kappa}
                for each in self.pairs
            ],
        }


def measure_agreement(project: Project, progress: Progress = silent) -> Agreement:
    """Answers that were made with another's in view are left out, settlements among them. Copies count once."""
    progress(Step("Comparing the answers"))
    tree = project.tree()
    own = {
        document_id: [each for each in answers if _is_independent(each, answers)]
        for document_id, answers in project.documents.shared_answers().items()
    }
    shared = {document_id: answers for document_id, answers in own.items() if len(answers) > 1}
    copied = [each for each, answers in shared.items() if any(one.origin is Origin.COPY for one in answers)]
    further_copies = set(copied).difference(project.copies.one_of_each(copied, len(copied)))
    shared = {each: answers for each, answers in shared.items() if each not in further_copies}
    by_pair: dict[tuple[str, str], dict[int, tuple[Hashable, Hashable]]] = defaultdict(dict)
    for document_id, answers in shared.items():
        for pair in combinations(sorted(answers, key=lambda each: each.annotator), 2):
            (first, one), (second, other) = _comparable(pair, tree).items()
            by_pair[first, second][document_id] = (one, other)
    return Agreement(
        tree,
        len(shared),
        alpha([_comparable(answers, tree) for answers in shared.values()], progress),
        _by_label(shared, tree, progress),
        [
            PairAgreement(
                people,
                len(pairs),
                kappa(list(pairs.values())),
                [each for each, (one, other) in pairs.items() if one != other],
            )
            for people, pairs in sorted(by_pair.items())
        ],
        len(project.documents.matching(Filter(show=Show.DISPUTED))),
    )


def _is_independent(review: Review, answers: Iterable[Review]) -> bool:
    return review.origin is not Origin.SETTLED and not any(overrules(review, other) for other in answers)


def _comparable(answers: Iterable[Review], tree: LabelTree) -> Unit:
    """Each person's labels, without those that one of them never decided on."""
    unknown = frozenset[int]().union(*(each.unknown_labels(tree) for each in answers))
    return {each.annotator: tree.most_specific(tree.with_ancestors(each.yes) - unknown) for each in answers}


def _by_label(shared: dict[int, list[Review]], tree: LabelTree, progress: Progress) -> list[LabelAgreement]:
    said = {
        document_id: [(each.annotator, tree.with_ancestors(each.yes), each.unknown_labels(tree)) for each in answers]
        for document_id, answers in shared.items()
    }
    given = frozenset[int]().union(*(yes for answers in said.values() for _, yes, _ in answers))
    found: list[LabelAgreement] = []
    for label in (label for label in tree if label.id in given):
        progress(Step("Comparing each label", len(found), len(given)))
        only = frozenset[Hashable]([label.id])
        units = {
            document_id: {who: only & yes for who, yes, unknown in answers if label.id not in unknown}
            for document_id, answers in said.items()
        }
        carrying = [document_id for document_id, unit in units.items() if any(unit.values())]
        differing = [document_id for document_id in carrying if not all(units[document_id].values())]
        found.append(LabelAgreement(label.id, alpha(list(units.values())), len(carrying), differing))
    return found

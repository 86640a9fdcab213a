"""Proposed topics, and a person's edits to them. Nothing here is in the project until it is made into labels."""

import random
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import chain, zip_longest
from typing import Any, Self

from rubricator.core.domain.labels import LabelPath, LabelTree, checked_name, checked_path, path_key
from rubricator.core.util.errors import RubricatorError

MOST_PHRASES = 6
_SEEDS = 60
_LISTED_FIELDS = ("phrases", "document_ids", "second_ids")  # earlier drafts lack the last


@dataclass(frozen=True)
class Scope:
    """Which documents topics are sought in. By default, all."""

    under: int | None = None  # a label
    unplaced: bool = False  # those that no label fits


@dataclass(frozen=True)
class Topic:
    name: str
    group: str  # empty if it stands alone
    phrases: tuple[str, ...]
    document_ids: tuple[int, ...]  # the most typical first
    second_ids: tuple[int, ...] = ()  # those of its documents that are mainly about another topic

    @property
    def main_ids(self) -> list[int]:
        second = set(self.second_ids)
        return [each for each in self.document_ids if each not in second]

    @property
    def seeds(self) -> list[int]:
        """A random sample, since the typical documents alone would give a label too narrow a meaning.

        A seed teaches with its whole text, so those that are mainly about another topic only fill up the number.
        """
        chance, seeds = random.Random(0), list[int]()
        for ids in (self.main_ids, self.second_ids):
            seeds += chance.sample(sorted(ids), min(_SEEDS - len(seeds), len(ids)))
        return seeds


def documents_in(topics: Iterable[Topic]) -> tuple[int, ...]:
    """Each once, the typical ones of every topic first."""
    return _alternating(*(topic.document_ids for topic in topics))


@dataclass(frozen=True)
class TopicDraft:
    scope: Scope
    topics: tuple[Topic, ...]  # those of a group are together
    sampled: int  # documents of the project that were looked at...
    documents: int  # ...of this many
    is_edited: bool = False
    basis: str = ""  # names the documents and the encoder, so that a saved draft is known to be out of date

    @property
    def groups(self) -> list[str]:
        return list(dict.fromkeys(topic.group for topic in self.topics if topic.group))

    @property
    def is_sample(self) -> bool:
        return self.sampled < self.documents

    def size(self, topics: Iterable[Topic]) -> int:
        """In the whole project, as estimated from the sample."""
        return round(len({each for topic in topics for each in topic.document_ids}) * self.documents / self.sampled)

    def path(self, topic: Topic, tree: LabelTree) -> LabelPath:
        """Of the label that the topic would become."""
        parent = self.scope.under and tree.replacement(self.scope.under)
        return checked_path([*(tree.names(parent) if parent else ()), topic.group, topic.name])

    def as_labels(self, topics: Iterable[Topic], tree: LabelTree) -> dict[LabelPath, list[int]]:
        return {self.path(topic, tree): topic.seeds for topic in topics}

    def labels_made(self, seeds: Mapping[int, Sequence[int]]) -> dict[tuple[int, ...], int]:
        """By a topic's documents, the label that it has become, whatever that is called by now."""
        held = {label_id: _listed(ids) for label_id, ids in seeds.items() if label_id != self.scope.under}
        wanted = {topic.document_ids: _listed(topic.seeds) for topic in self.topics}
        return {ids: label_id for ids, own in wanted.items() for label_id, has in held.items() if own in has}

    def renamed(self, topic: Topic, name: str) -> Self:
        others = [each.name for each in self.topics if each != topic] + ([] if topic.group else self.groups)
        return self.replacing([topic], [replace(topic, name=_unused(name, others))])

    def group_renamed(self, group: str, name: str) -> Self:
        """Given another group's name, it joins that group. Otherwise it keeps its place."""
        renamed = self.regrouped([topic for topic in self.topics if topic.group == group], checked_name(name))
        if len(renamed.groups) < len(self.groups):
            return renamed
        places = {topic.document_ids: place for place, topic in enumerate(self.topics)}
        return replace(renamed, topics=tuple(sorted(renamed.topics, key=lambda topic: places[topic.document_ids])))

    def regrouped(self, topics: Sequence[Topic], group: str) -> Self:
        if group:
            lone = [each.name for each in self.topics if not each.group and each not in topics]
            others = (each.group for each in self.topics if each not in topics)
            group = next((each for each in others if each.casefold() == group.casefold()), _unused(group, lone))
        return self._with(replace(each, group=group) if each in topics else each for each in self.topics)

    def merged(self, topic: Topic, into: Topic) -> Self:
        phrases, ids = _alternating(into.phrases, topic.phrases)[:MOST_PHRASES], documents_in([into, topic])
        main = {*into.main_ids, *topic.main_ids}
        both = Topic(into.name, into.group, phrases, ids, tuple(each for each in ids if each not in main))
        return self.replacing([topic], []).replacing([into], [both])

    def replacing(self, old: Sequence[Topic], new: Sequence[Topic]) -> Self:
        """The new ones take the place of the first old one."""
        return self._with(chain(*(new if each == old[0] else () if each in old else [each] for each in self.topics)))

    def as_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> Self:
        topics = tuple(
            Topic(each["name"], each["group"], *(tuple(each.get(key, ())) for key in _LISTED_FIELDS))
            for each in fields["topics"]
        )
        return replace(cls(**fields), scope=Scope(**fields["scope"]), topics=topics)

    def _with(self, topics: Iterable[Topic]) -> Self:
        listed = list(topics)
        places = {group: place for place, group in enumerate(dict.fromkeys([*self.groups, *(t.group for t in listed)]))}
        return replace(self, topics=tuple(sorted(listed, key=lambda topic: places[topic.group])), is_edited=True)


def _alternating(*lists: Sequence[Any]) -> tuple[Any, ...]:
    return tuple(dict.fromkeys(each for each in chain(*zip_longest(*lists)) if each is not None))


def _listed(document_ids: Sequence[int]) -> str:
    """As text, in which to look for one topic's seeds in their own order. A mere part of a topic has another order."""
    return f" {' '.join(map(str, document_ids))} "


def _unused(written: str, others: Iterable[str]) -> str:
    name = checked_name(written)
    if path_key((name,)) in {path_key((each,)) for each in others}:
        raise RubricatorError(f"Another topic or group is already named {name}. Choose another name, or merge the two.")
    return name

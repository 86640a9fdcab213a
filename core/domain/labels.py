"""The label tree, and labels written as paths."""

import functools
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from itertools import chain, count
from pathlib import Path
from typing import Any

from rubricator.core.util.errors import RubricatorError

MAX_DEPTH = 32
MAX_LABELS = 10_000
MAX_NAME_LENGTH = 300
MAX_GUIDELINE_LENGTH = 10_000
COLOURS = ("orange", "blue", "green", "pink", "red", "violet", "olive", "teal", "brown")

LabelPath = tuple[str, ...]

_FIELDS_FOR_MODELS = ("id", "uid", "parent_id", "name", "description", "colour")
_NAME = re.compile(r"(?:\\[\\/>]|[^/>])+")
_LEADING_SIGN = re.compile(r"(^\s*|(?<!\\)/\s*)>")
_ESCAPED = re.compile(r"\\([\\/>])")
_NEEDS_ESCAPE = re.compile(r"[/>]|\\(?=[\\/>]|$)")


@functools.lru_cache(4096)  # a file names the same few labels in every row
def parse_path(written: str) -> LabelPath:
    """`/` or `>` separates the levels; after a backslash, either is part of a name, as is the sign in `>50`."""
    written = _LEADING_SIGN.sub(r"\1\\>", written)
    return checked_path(_ESCAPED.sub(r"\1", name) for name in _NAME.findall(written))


def checked_path(names: Iterable[str]) -> LabelPath:
    path = tuple(name for name in names if name.strip())
    if len(path) > MAX_DEPTH:
        raise RubricatorError(f"A label may be {MAX_DEPTH} levels deep at most, and this one has {len(path)}.")
    return tuple(map(checked_name, path))


def checked_name(written: str) -> str:
    name = " ".join(written.split())
    if not name:
        raise RubricatorError("A label needs a name.")
    if len(name) > MAX_NAME_LENGTH:
        raise RubricatorError(f"A label's name may have {MAX_NAME_LENGTH} characters at most.")
    return name


def checked_guideline(written: str) -> str:
    guideline = "\n".join(line.rstrip() for line in written.encode(errors="replace").decode().strip().splitlines())
    if len(guideline) > MAX_GUIDELINE_LENGTH:
        raise RubricatorError(f"A label's guideline may have {MAX_GUIDELINE_LENGTH:,} characters at most.")
    return guideline


def format_path(path: LabelPath) -> str:
    return "/".join(_NEEDS_ESCAPE.sub(r"\\\g<0>", name) for name in path)


def path_key(path: LabelPath) -> LabelPath:
    """Paths that differ only in letter case or in how accents are encoded are one label."""
    return tuple(unicodedata.normalize("NFC", name).casefold() for name in path)


@dataclass(frozen=True)
class Label:
    id: int  # never used again, and higher for a later label
    uid: str  # the same label in a copy of the project
    parent_id: int | None
    name: str
    description: str = ""
    colour: int = 0  # a place in COLOURS; each further round is another shade of them
    guideline: str = ""  # for people; no model reads it
    evidence_words: str = ""  # words and phrases that speak for it, one a line
    ignored_words: str = ""  # those that a model must not take for evidence of it

    def for_models(self) -> dict[str, Any]:
        """The fields that a job, a manifest or an exported model holds."""
        return {name: value for name, value in asdict(self).items() if name in _FIELDS_FOR_MODELS}


class Codebook(dict[LabelPath, str]):
    """Descriptions by path, with the guidelines that came with them."""

    def __init__(self) -> None:
        super().__init__()
        self.guidelines: dict[LabelPath, str] = {}
        self.notes: list[str] = []  # what had to be guessed about the file
        self.file: Path | None = None


class LabelTree:
    """An unchanging view of the labels. It iterates parents first, and siblings in the order they were added."""

    def __init__(self, labels: Iterable[Label] = (), replaced_by: Mapping[int, int] | None = None) -> None:
        self.replaced_by = replaced_by or {}  # a label that is gone, and the one that took its documents
        self._labels = {label.id: label for label in sorted(labels, key=lambda label: label.id)}
        self._children: dict[int | None, list[Label]] = {}
        for label in self._labels.values():
            self._children.setdefault(label.parent_id, []).append(label)
        self._paths: dict[int, str] = {}
        self._by_key = {path_key(self.names(label.id)): label for label in self._labels.values()}

    def __len__(self) -> int:
        return len(self._labels)

    def __iter__(self) -> Iterator[Label]:
        return self.descendants(None)

    def __contains__(self, label_id: object) -> bool:
        return label_id in self._labels

    def __getitem__(self, label_id: int) -> Label:
        return self._labels[label_id]

    @property
    def newest_id(self) -> int:
        return next(reversed(self._labels), 0)

    def require(self, label_id: int) -> Label:
        if label_id not in self:
            raise RubricatorError("That label is no longer in the project.")
        return self[label_id]

    def replacement(self, label_id: int) -> int | None:
        """The label that stands for this one today: itself, its replacement, or none."""
        while label_id in self.replaced_by:
            label_id = self.replaced_by[label_id]
        return label_id if label_id in self else None

    def replacements(self, label_ids: Iterable[int]) -> frozenset[int]:
        return frozenset(filter(None, map(self.replacement, label_ids)))

    def branch(self, label_id: int) -> frozenset[int]:
        """The label and all that are under it."""
        return frozenset([label_id, *(label.id for label in self.descendants(label_id))])

    def children(self, label_id: int | None) -> list[Label]:
        return self._children.get(label_id, [])

    def descendants(self, label_id: int | None) -> Iterator[Label]:
        for child in self.children(label_id):
            yield child
            yield from self.descendants(child.id)

    def ancestors(self, label_id: int) -> list[int]:
        """From the top-level category down to the parent."""
        parent_id = self[label_id].parent_id
        return [] if parent_id is None else [*self.ancestors(parent_id), parent_id]

    def short_name(self, label_id: int) -> str:
        """Its name, or its path if another label has that name too."""
        name = self[label_id].name
        return self.path(label_id) if name in self.shared_names else name

    def short_names(self) -> list[str]:
        return [self.short_name(label.id) for label in self]

    @cached_property
    def shared_names(self) -> frozenset[str]:
        """Those that several labels have, under different parents."""
        return frozenset(name for name, uses in Counter(label.name for label in self).items() if uses > 1)

    def is_leaf(self, label_id: int) -> bool:
        return label_id not in self._children

    def names(self, label_id: int) -> LabelPath:
        return tuple(self[each].name for each in [*self.ancestors(label_id), label_id])

    def path(self, label_id: int) -> str:
        if label_id not in self._paths:  # rows are painted with it after every key
            self._paths[label_id] = format_path(self.names(label_id))
        return self._paths[label_id]

    def find(self, path: LabelPath) -> Label | None:
        return self._by_key.get(path_key(path))

    def with_ancestors(self, label_ids: Iterable[int]) -> frozenset[int]:
        return frozenset(each for label_id in label_ids for each in (label_id, *self.ancestors(label_id)))

    def most_specific(self, label_ids: Iterable[int]) -> frozenset[int]:
        """Without the labels that another of them implies."""
        chosen = frozenset(label_ids)
        return chosen - {ancestor for label_id in chosen for ancestor in self.ancestors(label_id)}


def free_colour(taken: set[int], first_choice: int) -> int:
    """One that is not taken, and of another hue than those as long as there is one."""
    hues, size = {each % len(COLOURS) for each in taken}, len(COLOURS)
    other_hues = (hue for step in range(size) if (hue := (first_choice + step) % size) not in hues)
    return next(chain(other_hues, (each for each in count(len(taken)) if each not in taken)))


def with_distinct_colours(tree: LabelTree, keeping: int | None = None) -> LabelTree:
    """Of two siblings with one colour, the older keeps it, unless the other is the label `keeping`."""
    recoloured = []
    for parent_id in {label.parent_id for label in tree}:
        siblings = sorted(tree.children(parent_id), key=lambda label: label.id != keeping)
        taken, seen = {label.colour for label in siblings}, set()
        for label in siblings:
            if label.colour in seen:
                recoloured.append(replace(label, colour=free_colour(taken, label.colour)))
                taken.add(recoloured[-1].colour)
            seen.add(label.colour)
    return LabelTree([*tree, *recoloured], tree.replaced_by) if recoloured else tree

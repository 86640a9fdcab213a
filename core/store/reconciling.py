"""Bringing another copy's labels into ours, by uid.

Each side knows the values that a label's name, parent, description, guideline and words have had. The side that has
not heard of the other's latest is behind, and takes it. If neither has, ours stays if it was made here, and else the
later one. Marked words are compared one by one.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import count

from rubricator.core.domain.label_words import with_words, with_words_of, words_of
from rubricator.core.domain.labels import MAX_DEPTH, MAX_LABELS, MAX_NAME_LENGTH, Label, LabelTree
from rubricator.core.domain.reshaping import twin_among
from rubricator.core.formats.share_file import Event, Past
from rubricator.core.util.errors import RubricatorError

ALIAS = "alias"
_WORDS = ("evidence_words", "ignored_words")
FIELDS = ("name", "parent", "description", "guideline", *_WORDS)
_VERBS = {"name": "renamed", "parent": "moved", "description": "described", "guideline": "wrote a guideline for"}


@dataclass(frozen=True)
class LabelHistory:
    """Of our side."""

    pasts: dict[str, Past]
    made_here: set[tuple[str, str, Event]]  # a uid, a field, and what was done to it
    ids: dict[str, int]  # of every uid, removed ones too


@dataclass
class Reconciled:
    tree: LabelTree
    mapping: dict[int, int | None] = field(default_factory=dict)  # from their ids to ours
    pasts: dict[str, Past] = field(default_factory=dict)  # those that have grown
    notes: list[str] = field(default_factory=list)


def reconcile(
    ours: LabelTree, history: LabelHistory, theirs: LabelTree, pasts: Mapping[str, Past], new_id: int
) -> Reconciled:
    return _Reconciler(ours, history, theirs, pasts, new_id).run()


def _marked_in(past: Past) -> set[tuple[str, bool]]:
    """Each phrase that a label has ever had, with whether it was evidence."""
    values = ((name, value) for name in _WORDS for _, value in past.get(name, []))
    return {(phrase, name == _WORDS[0]) for name, value in values for phrase in value.splitlines()}


class _Reconciler:
    def __init__(
        self, ours: LabelTree, history: LabelHistory, theirs: LabelTree, pasts: Mapping[str, Past], new_id: int
    ) -> None:
        self._ours, self._history, self._theirs, self._their_pasts = ours, history, theirs, pasts
        self._new_id, self._labels, self._done = new_id, {label.id: label for label in ours}, Reconciled(ours)
        aliases = {
            alias: history.ids[uid]
            for uid, past in history.pasts.items()
            if uid in history.ids
            for _, alias in past.get(ALIAS, ())
        }
        self._ids = aliases | history.ids
        for label in theirs:
            uids = [label.uid, *(alias for _, alias in pasts.get(label.uid, {}).get(ALIAS, ()))]
            if known := next((self._ids[uid] for uid in uids if uid in self._ids), None):
                self._ids[label.uid] = known
                self._done.mapping[label.id] = ours.replacement(known)

    def run(self) -> Reconciled:
        """One change may have to wait for another, as a move does for its new parent."""
        waiting = list(self._theirs)
        while waiting:
            left = [label for label in waiting if not self._take(label, force=False)]
            if len(left) == len(waiting):
                self._take(left.pop(0), force=True)
            waiting = left
        if len(self._labels) > MAX_LABELS:
            raise RubricatorError(f"A project may have {MAX_LABELS:,} labels at most, and this merge would pass that.")
        tree = self._done.tree = LabelTree(self._labels.values(), self._ours.replaced_by)
        dropped = {self._ids.get(uid) for uid in self._their_pasts} - {
            self._ids.get(label.uid) for label in self._theirs
        }
        dropped -= set(self._done.mapping.values())
        self._done.notes += [
            f"They removed or merged {tree.path(label.id)}. It stays here." for label in tree if label.id in dropped
        ]
        return self._done

    def _take(self, theirs: Label, *, force: bool) -> bool:
        mapping, path = self._done.mapping, self._theirs.path(theirs.id)
        if not all(each in mapping for each in self._theirs.ancestors(theirs.id)):
            return False
        parent_id = mapping[theirs.parent_id] if theirs.parent_id else None
        if theirs.id not in mapping:
            return self._add(theirs, parent_id, force=force)
        if self._ids[theirs.uid] not in self._labels:
            replacement = mapping[theirs.id]
            if replacement:
                self._inherit_words(replacement, theirs)
            outcome = f"count for {self._ours.path(replacement)}" if replacement else "are left out"
            self._done.notes.append(f"{path} is no longer a label here. Their answers for it {outcome}.")
            return True
        ours = self._labels[self._ids[theirs.uid]]
        wanted, notes = self._combined(ours, replace(theirs, parent_id=parent_id), path)
        if self._fits(wanted):
            self._labels[ours.id] = wanted
            self._done.notes += notes
            self._remember(ours.uid, theirs)
        elif force:  # it counts as heard, or the same merge would bring it later, once it fits
            self._labels[ours.id] = replace(wanted, name=ours.name, parent_id=ours.parent_id)
            self._remember(ours.uid, theirs)
            self._done.notes.append(
                f"{self._ours.path(ours.id)} is {path} for them, which does not fit the tree here. It stays."
            )
        return force or self._labels[ours.id] == wanted

    def _inherit_words(self, replacement_id: int, theirs: Label) -> None:
        """Those that are news. The replacement was offered the others before, and may have lost them since."""
        uid = next(uid for uid, label_id in self._history.ids.items() if label_id == self._ids[theirs.uid])
        unheard = _marked_in(self._their_pasts.get(theirs.uid, {})) - _marked_in(self._history.pasts.get(uid, {}))
        news = with_words(theirs, {mark[0]: None for mark in words_of(theirs).items() if mark not in unheard})
        if words_of(news):
            self._labels[replacement_id] = with_words_of(self._labels[replacement_id], [news])
            self._remember(uid, theirs)

    def _add(self, theirs: Label, parent_id: int | None, *, force: bool) -> bool:
        new = replace(theirs, id=self._new_id, parent_id=parent_id)
        twin = twin_among(self._labels.values(), new)
        if twin and twin.id in self._done.mapping.values():
            if not force:
                return False  # the twin is another label of theirs, and may be about to get another name
            numbered = (replace(new, name=f"{new.name[: MAX_NAME_LENGTH - 8]} ({number})") for number in count(2))
            new, twin = next(each for each in numbered if not twin_among(self._labels.values(), each)), None
            self._done.notes.append(
                f"Another label has the name of their {self._theirs.path(theirs.id)}, which comes in as {new.name}."
            )
        if twin:
            described = replace(twin, description=twin.description or theirs.description)
            guided = replace(described, guideline=twin.guideline or theirs.guideline)
            kept = self._labels[twin.id] = with_words_of(guided, [theirs])
        elif self._fits(new):
            kept, self._new_id = self._labels.setdefault(new.id, new), new.id + 1
        else:
            raise RubricatorError(f"A label may be {MAX_DEPTH} levels deep at most, and this merge would go deeper.")
        self._done.mapping[theirs.id] = self._ids[theirs.uid] = kept.id
        self._remember(kept.uid, theirs)
        return True

    def _combined(self, ours: Label, theirs: Label, their_path: str) -> tuple[Label, list[str]]:
        wanted, notes = self._with_their_words(ours, theirs, their_path)
        for name in _VERBS:
            attribute = "parent_id" if name == "parent" else name
            own, other = getattr(ours, attribute), getattr(theirs, attribute)
            if own == other:
                continue
            known_here, known_there = (
                pasts.get(uid, {}).get(name, [])
                for pasts, uid in ((self._history.pasts, ours.uid), (self._their_pasts, theirs.uid))
            )
            latest_here = self._latest(known_here, name, own)
            latest_there = self._latest(known_there, name, other)
            if not latest_there[0] or latest_there in known_here:
                continue
            is_behind = not latest_here[0] or latest_here in known_there
            takes = is_behind or (
                (ours.uid, name, latest_here) not in self._history.made_here and latest_there > latest_here
            )
            wanted = replace(wanted, **{attribute: other}) if takes else wanted
            if not is_behind:
                here = self._ours.path(ours.id) if ours.id in self._ours else ours.name
                outcome = "Theirs is later, and is taken" if takes else "It stays as it is here"
                notes.append(f"Both sides {_VERBS[name]} one label: {here} here, {their_path} there. {outcome}.")
        return wanted, notes

    def _with_their_words(self, ours: Label, theirs: Label, their_path: str) -> tuple[Label, list[str]]:
        """We take the marks that are news to us, and drop those that they have heard of and removed."""
        known_here, known_there = (
            {(name, event) for name in _WORDS for event in pasts.get(uid, {}).get(name, [])}
            for pasts, uid in ((self._history.pasts, ours.uid), (self._their_pasts, theirs.uid))
        )
        heard_here = _marked_in(self._history.pasts.get(ours.uid, {}))
        heard_there = _marked_in(self._their_pasts.get(theirs.uid, {}))
        if known_there <= known_here:
            return ours, []
        own, other = words_of(ours), words_of(theirs)
        changed: dict[str, bool | None] = {
            mark[0]: None for mark in own.items() if mark in heard_there and mark[0] not in other
        }
        notes = []
        for phrase, verdict in other.items():
            if own.get(phrase) is not verdict and (known_here <= known_there or (phrase, verdict) not in heard_here):
                if phrase not in own or (phrase, own[phrase]) in heard_there:
                    changed[phrase] = verdict
                else:
                    notes.append(f"They marked “{phrase}” the other way for {their_path}. It stays as it is here.")
        return with_words(ours, changed), notes

    def _latest(self, events: list[Event], name: str, value: object) -> Event:
        """The event that gave a field that value."""

        def meaning(written: str) -> object:
            if name != "parent":
                return written
            known = self._ids.get(written)
            return known if known in self._labels else known and self._ours.replacement(known)

        return max((event for event in events if meaning(event[1]) == value), default=("", ""))

    def _fits(self, label: Label) -> bool:
        if self._labels.get(label.id) == label:
            return True
        depth, above = 1, label.parent_id
        while above is not None and above != label.id:
            depth, above = depth + 1, self._labels[above].parent_id
        level = [label.id]
        while above is None and (level := [each.id for each in self._labels.values() if each.parent_id in level]):
            depth += 1
        return above is None and depth <= MAX_DEPTH and not twin_among(self._labels.values(), label)

    def _remember(self, uid: str, theirs: Label) -> None:
        before = self._done.pasts.get(uid) or self._history.pasts.get(uid, {})
        told = self._their_pasts.get(theirs.uid, {})
        told = told | {ALIAS: [event for event in [*told.get(ALIAS, ()), ("", theirs.uid)] if event[1] != uid]}
        after = {
            name: events
            for name in (*FIELDS, ALIAS)
            if (events := sorted({*before.get(name, ()), *told.get(name, ())}))
        }
        if after != before or uid not in self._history.pasts:
            self._done.pasts[uid] = after

"""Clearing away what was copied from erased texts: marked words, quotations in guidelines, and topics' phrases."""

import re
from collections.abc import Callable
from typing import Any

from sqlalchemy import Connection, select, update

from rubricator.core.privacy.sought_text import evenly_spaced
from rubricator.core.store.erasure.search import ErasureTargets, every_text
from rubricator.core.store.label_history import UNDONE
from rubricator.core.store.question_scope import in_every_question, in_question
from rubricator.core.store.rows import read_setting, write_setting
from rubricator.core.store.schema import journal, journal_changes, label_pasts, labels
from rubricator.core.store.setting_names import TOPICS
from rubricator.core.util.progress import Progress

_ERASED_TEXT, _ERASED_MARK = "[erased]", "Mark words that were erased"
_WORD_LISTS, _PROSE = ("evidence_words", "ignored_words"), ("description", "guideline")

Rewrite = Callable[[str, str], str]  # from the name of a label's field and its value, to the value that it gets


class CopiedWords:
    """It reads each text before that goes, and then clears the phrases that no remaining document holds."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        drafts = {each: read_setting(connection, TOPICS) for each in in_every_question(connection)}
        self._topics = {question_id: saved for question_id, saved in drafts.items() if saved}
        self._phrases, self._prose, self._theirs, self._quoted = set[str](), set[str](), set[str](), set[str]()
        self._rewrite_labels(self._collect)
        for topic in (each for saved in self._topics.values() for each in saved["scheme"]["topics"]):
            self._phrases.update(map(evenly_spaced, topic["phrases"]), _words(topic["name"]), _words(topic["group"]))

    def read(self, text: str, *, is_telling: bool) -> None:
        spaced = evenly_spaced(text)
        self._theirs.update([phrase for phrase in self._phrases if phrase in spaced])
        self._phrases -= self._theirs
        if is_telling and any(text in each for each in self._prose):
            self._quoted.add(text)

    def clear(self, targets: ErasureTargets, progress: Progress) -> None:
        for text in every_text(self._connection, progress, "Looking for their words") if self._theirs else ():
            spaced = evenly_spaced(text)
            self._theirs = {phrase for phrase in self._theirs if phrase not in spaced}
            if not self._theirs:
                break
        if self._theirs or self._quoted:
            self._rewrite_labels(self._cleared)
        for question_id, saved in self._topics.items():
            with in_question(self._connection, question_id):
                self._clear_topics(saved, targets)

    def _collect(self, field: str, value: str) -> str:
        self._phrases.update(map(evenly_spaced, value.splitlines() if field in _WORD_LISTS else ()))
        self._prose.update([value] if field in _PROSE else ())
        return value

    def _cleared(self, field: str, value: str) -> str:
        if field in _WORD_LISTS:
            return "\n".join(phrase for phrase in value.splitlines() if evenly_spaced(phrase) not in self._theirs)
        for text in self._quoted if field in _PROSE else ():
            value = value.replace(text, _ERASED_TEXT)
        return value

    def _rewrite_labels(self, rewrite: Rewrite) -> None:
        """As they are today, and wherever an earlier state is kept. Only what changes is written."""
        connection = self._connection

        def state(label: Any) -> Any:
            return label and {name: rewrite(name, one) if isinstance(one, str) else one for name, one in label.items()}

        def past(told: Any) -> Any:
            return told and {name: [[at, rewrite(name, each)] for at, each in events] for name, events in told.items()}

        for label in connection.execute(select(labels)).mappings().all():
            if (made := state(label)) != dict(label):
                connection.execute(update(labels).where(labels.c.id == label["id"]).values(made))
        for uid, told in connection.execute(select(*label_pasts.c["uid", "past"])).all():
            if (made := past(told)) != told:
                connection.execute(update(label_pasts).where(label_pasts.c.uid == uid).values(past=made))
        of_labels = select(journal_changes).where(journal_changes.c.kind.in_(["label", "label_past"]))
        for change in connection.execute(of_labels).all():
            before, after = map(state if change.kind == "label" else past, (change.before, change.after))
            if (before, after) != (change.before, change.after):
                this = update(journal_changes).where(journal_changes.c.id == change.id)
                connection.execute(this.values(before=before, after=after))
                if before == after:  # its description quotes the phrase
                    entry = (journal.c.id == change.entry_id) & journal.c.description.startswith("Mark ")
                    connection.execute(update(journal).where(entry).values(description=_ERASED_MARK))
        for _ in in_every_question(connection):
            undone = read_setting(connection, UNDONE) or []
            if (made := [[at, state(before), state(after)] for at, before, after in undone]) != undone:
                write_setting(connection, UNDONE, made)

    def _clear_topics(self, saved: dict[str, Any], targets: ErasureTargets) -> None:
        draft, renamed = saved["scheme"], dict[str, str]()

        def name(written: str) -> str:
            is_theirs = not self._theirs.isdisjoint(_words(written))
            return renamed.setdefault(written, f"Unnamed {len(renamed) + 1}") if is_theirs else written

        topics = [
            {
                "name": name(topic["name"]),
                "group": name(topic["group"]),
                "phrases": [each for each in topic["phrases"] if evenly_spaced(each) not in self._theirs],
                "document_ids": left,
                "second_ids": [each for each in topic.get("second_ids", ()) if each not in targets.documents],
            }
            for topic in draft["topics"]
            if (left := [each for each in topic["document_ids"] if each not in targets.documents])
        ]
        saved = saved | {"scheme": draft | {"topics": topics}}
        write_setting(self._connection, TOPICS, saved if topics else None)


def _words(name: str) -> list[str]:
    return re.findall(r"\w{2,}", evenly_spaced(name))

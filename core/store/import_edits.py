"""Writing imported records: which are new, which are already here, and what they add."""

import hashlib
import json
from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from sqlalchemy import Connection, insert, select

from rubricator.core.documents import Document, Origin, Review, State
from rubricator.core.formats.record import Record, RowProblem, Verdict
from rubricator.core.labels import LabelPath, LabelTree
from rubricator.core.store import changes
from rubricator.core.store.changes import Change
from rubricator.core.store.journal import Edit
from rubricator.core.store.rows import next_id, read_documents, read_reviews
from rubricator.core.store.schema import documents


@dataclass
class ImportReport:
    added: int = 0
    updated: int = 0
    unchanged: int = 0
    rejected: list[RowProblem] = field(default_factory=list)
    conflicts: list[RowProblem] = field(default_factory=list)
    new_labels: int = 0

    def summary(self) -> dict[str, Any]:
        return {
            "added": self.added,
            "updated": self.updated,
            "unchanged": self.unchanged,
            "rejected": [problem.summary() for problem in self.rejected],
            "conflicts": [problem.summary() for problem in self.conflicts],
            "new_labels": self.new_labels,
        }


class _Matcher:
    """Pairs a file's records with the documents that were here before it, each at most once.

    They match on their text, and on the id too if the record has one. So equal texts stay separate documents, and two
    files that number their rows alike never overwrite each other.
    """

    def __init__(self, first_new_id: int) -> None:
        self._first_new_id = first_new_id
        self._loaded: set[int] = set()
        self._claimed: set[int] = set()
        self._waiting: dict[tuple[int, str | None], deque[int]] = defaultdict(deque)

    def match(self, connection: Connection, records: Sequence[Record]) -> list[Document | None]:
        hashes = [_hash(record.text) for record in records]
        query = select(*documents.c["id", "text_hash", "external_id", "removed"]).order_by(documents.c.id)
        for row in connection.execute(query.where(documents.c.text_hash.in_(set(hashes) - self._loaded))):
            if row.id < self._first_new_id and not row.removed:
                self._loaded.add(row.text_hash)
                self._waiting[row.text_hash, None].append(row.id)
                self._waiting[row.text_hash, row.external_id].append(row.id)
        ids = [
            self._claim(text_hash, record.id) or (self._claim(text_hash, None) if record.foreign_id else 0)
            for text_hash, record in zip(hashes, records, strict=True)
        ]
        found = {document.id: document for document in read_documents(connection, documents.c.id.in_(set(ids) - {0}))}
        return [found.get(document_id) for document_id in ids]

    def _claim(self, text_hash: int, external_id: str | None) -> int:
        waiting = self._waiting.get((text_hash, external_id))
        while waiting:
            if (document_id := waiting.popleft()) not in self._claimed:
                self._claimed.add(document_id)
                return document_id
        return 0


class FileImport:
    """Writes one file's records, a batch at a time, into one journal entry. Their labels must be in the tree."""

    def __init__(
        self, edit: Edit, tree: LabelTree, report: ImportReport, annotator: str, *, single_label: bool
    ) -> None:
        self._edit = edit
        self._tree = tree
        self._leaves = frozenset(label.id for label in tree if tree.is_leaf(label.id))
        self._report = report
        self._annotator = annotator
        self._single_label = single_label
        self._matcher: _Matcher | None = None

    def write(self, connection: Connection, records: Sequence[Record]) -> None:
        self._matcher = self._matcher or _Matcher(next_id(connection, documents))
        pairs = list(zip(records, self._matcher.match(connection, records), strict=True))
        known = [(record, document) for record, document in pairs if document]
        earlier = read_reviews(connection, [document.id for _, document in known])
        made = []
        for record, document in known:
            update = self._changes(connection, record, document, earlier)
            self._report.updated += bool(update)
            self._report.unchanged += not update
            made += update
        new = [record for record, document in pairs if not document]
        for record, document in zip(new, self._insert(connection, new), strict=True):
            made += self._changes(connection, record, document, {})
        self._report.added += len(new)
        self._edit.apply(connection, sorted(made, key=lambda change: change.kind))

    def _insert(self, connection: Connection, records: Sequence[Record]) -> list[Document]:
        if not records:
            return []
        numbered = enumerate(records, next_id(connection, documents))
        added = [Document(number, record.id or str(number), record.text, record.meta) for number, record in numbered]
        common = {"removed": False, "state": State.UNSEEN}
        rows = [
            {
                "id": new.id,
                "external_id": new.external_id,
                "text": new.text,
                "text_hash": _hash(new.text),
                "meta": new.meta,
            }
            for new in added
        ]
        connection.execute(insert(documents), [row | common for row in rows])
        self._edit.apply(connection, [changes.documents_added(added[0].id, added[-1].id)])
        return added

    def _changes(
        self, connection: Connection, record: Record, document: Document, earlier: dict[tuple[int, str], Review]
    ) -> list[Change]:
        made = []
        # A CSV export spells the number 5 as "5", which is no news. Nor is a blank.
        kept = {name: json.dumps(value, ensure_ascii=False) for name, value in document.meta.items()}
        meta = document.meta | {
            name: value
            for name, value in record.meta.items()
            if name not in kept or value not in ("", None, kept[name])
        }
        if meta != document.meta:
            made.append(changes.meta_changed(document, meta))
        if record.machine_labels and not document.machine_labels:
            made.append(changes.machine_labels_changed(document, self._ids(record.machine_labels)))
        marks = (document.flagged or record.flagged, document.note or record.note)
        if marks != (document.flagged, document.note):
            made.append(changes.marks_changed(document, *marks))
        verdicts: dict[str, Verdict] = {}
        for verdict in record.verdicts:
            verdicts.setdefault(verdict.annotator or self._annotator, verdict)
        for annotator, verdict in verdicts.items():
            mine = earlier.get((document.id, annotator))
            if review := self._review(record, verdict, annotator, document, mine):
                review = replace(review, entry_id=self._edit.begin(connection), drawn_at_random=record.drawn_at_random)
                made.append(changes.review_changed(document.id, mine, review))
                if document.state is not State.REVIEWED or document.review == mine:
                    made.append(changes.review_stands(document, review))
                    document = replace(document, review=review)
        return made

    def _review(
        self, record: Record, verdict: Verdict, annotator: str, document: Document, mine: Review | None
    ) -> Review | None:
        """The review to store, if the verdict brings anything. `mine` is the same annotator's earlier one."""
        if verdict.state is State.SKIPPED:
            return Review(annotator, State.SKIPPED, Origin.IMPORT, 0) if document.state is State.UNSEEN else None
        tree, yes = self._tree, self._ids(verdict.labels)
        mine = mine if mine and mine.state is State.REVIEWED else None
        may_not_change = document.review != mine or (mine is not None and mine.origin is not Origin.IMPORT)
        standing = tree.with_ancestors(document.labels)
        if verdict.no is None:
            unknown = self._ids(verdict.unknown)
            differs = tree.most_specific(yes) != tree.most_specific(document.labels - unknown)
            left_out = not self._single_label and not document.labels - unknown <= tree.with_ancestors(yes)
        else:
            no = self._ids(verdict.no)
            unknown = self._undecided(yes, no)
            left_out = bool(no & standing)
            differs = left_out or not yes <= standing
        if document.state is State.REVIEWED and differs and (may_not_change or left_out):
            reason = f"document {document.external_id} keeps the other labels that it was given before"
            self._report.conflicts.append(RowProblem(record.row, reason, record.file))
        if mine:
            still_unknown = mine.unknown_labels(tree)
            yes = yes or mine.yes if self._single_label else yes | mine.yes
            # Labels added since then are no news: the file said nothing of them the first time either.
            answers_more = verdict.no is not None and bool(self._ids(verdict.no) & still_unknown)
            if mine.origin is not Origin.IMPORT or (yes == mine.yes and not answers_more):
                return None
            unknown &= still_unknown
        came_labelled = not mine or mine.came_labelled
        return Review(
            annotator,
            State.REVIEWED,
            Origin.IMPORT,
            0,
            tree.newest_id,
            yes,
            unknown=unknown - yes,
            came_labelled=came_labelled,
        )

    def _undecided(self, yes: frozenset[int], no: frozenset[int]) -> frozenset[int]:
        """What a verdict on some labels leaves unknown. One yes in a single-label project leaves nothing."""
        if yes and self._single_label:
            return frozenset()
        tree = self._tree
        decided = yes.union(*map(tree.branch, no))
        return tree.with_ancestors(self._leaves - decided) - tree.with_ancestors(yes)

    def _ids(self, paths: Iterable[LabelPath]) -> frozenset[int]:
        return frozenset(label.id for path in paths if (label := self._tree.find(path)))


def _hash(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest(), signed=True)

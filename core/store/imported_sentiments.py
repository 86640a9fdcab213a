"""What an imported record adds to its document's sentiments: people's as people's, the machine's as the machine's."""

from collections import defaultdict
from collections.abc import Container, Mapping, Sequence

from sqlalchemy import Connection

from rubricator.core.domain.documents import Document
from rubricator.core.domain.labels import LabelPath, LabelTree, format_path
from rubricator.core.domain.sentiment import Sentiment
from rubricator.core.domain.sentiment_answers import GivenSentiment, SentimentAnswer
from rubricator.core.formats.record import Record, RowProblem, StatedSentiments
from rubricator.core.store.changes import Change
from rubricator.core.store.exported_labels import digest_of_sentiment
from rubricator.core.store.journal import Edit
from rubricator.core.store.machine_sentiments import import_machine_sentiments
from rubricator.core.store.sentiment_edits import Answers, answer_change, read_sentiment_answers
from rubricator.core.store.sentiments import LabelSentiment, by_label, read_arrays


class ImportedSentiments:
    def __init__(self, edit: Edit, tree: LabelTree, conflicts: list[RowProblem], annotator: str) -> None:
        self._edit, self._tree, self._conflicts, self._annotator = edit, tree, conflicts, annotator
        self._answers: Answers = defaultdict(dict)
        self._current: dict[int, dict[int, LabelSentiment]] = {}

    def look_up(self, connection: Connection, document_ids: Sequence[int]) -> None:
        """The documents of the next batch that the project has."""
        self._answers = read_sentiment_answers(connection, document_ids)
        self._current = by_label(read_arrays(connection, document_ids))

    def changes_for(
        self, connection: Connection, record: Record, document: Document, exported: Container[int] | None
    ) -> list[Change]:
        """`exported` holds the digests of what the tables given back have shown for that document."""
        if not (stated := record.sentiments):
            return []
        corrections = _corrections(stated, exported) if record.assigned and exported else None
        if corrections is None:
            machine = {label.id: said for path, said in stated.by_machine.items() if (label := self._tree.find(path))}
            import_machine_sentiments(connection, document.id, machine)
        annotator = record.annotator or self._annotator
        mine = self._answers.get(document.id, {}).get(annotator)
        own = dict(mine.by_label) if mine else {}
        for path, sentiment in (stated.given if corrections is None else corrections).items():
            if not (label := self._tree.find(path)):
                self._refuse(
                    record, document, f"has a sentiment for {format_path(path)}, a label that the project lacks"
                )
                continue
            held, before = self._current.get(document.id, {}).get(label.id, LabelSentiment()).given, own.get(label.id)
            if sentiment is (held or (before and before.sentiment)):
                continue
            if held and corrections is None and not (before and before.imported and before.sentiment is held):
                self._refuse(record, document, f"keeps the sentiment that {format_path(path)} was given before")
                continue
            drawn = path in stated.drawn_at_random or bool(before and before.drawn_at_random)
            own[label.id] = GivenSentiment(sentiment, drawn, True, self._edit.begin(connection))
        made = answer_change(connection, self._edit, document.id, annotator, mine, own)
        if made and document.id in self._current:  # a further row of it may follow
            self._answers[document.id][annotator] = SentimentAnswer(annotator, self._edit.made_at(connection), own)
        return made

    def _refuse(self, record: Record, document: Document, reason: str) -> None:
        self._conflicts.append(RowProblem(record.row, f"document {document.external_id} {reason}", record.file))


def _corrections(stated: StatedSentiments, exported: Container[int]) -> Mapping[LabelPath, Sentiment]:
    """What a person has typed into a table given back: in people's column, or over the machine's sentiment."""

    def was_shown(path: LabelPath, sentiment: Sentiment, by_people: bool) -> bool:
        return digest_of_sentiment(path, sentiment, by_people) in exported

    overwritten = {
        path: sentiment
        for path, sentiment in stated.by_machine.items()
        if not was_shown(path, sentiment, False) and any(was_shown(path, other, False) for other in Sentiment)
    }
    return overwritten | {path: said for path, said in stated.given.items() if not was_shown(path, said, True)}

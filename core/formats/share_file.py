"""What one copy of a project tells another: its tree, its documents, and who decided what.

As a file it is gzipped JSON Lines: a head, and then a line for each document.
"""

import gzip
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import IO, Any, cast

from rubricator.core.domain.contributions import Contribution, ContributionKind
from rubricator.core.domain.documents import (
    DECISIONS,
    MAX_NOTE_LENGTH,
    NEWEST_LABEL_KEY,
    Origin,
    Review,
    State,
    in_bulk_of,
)
from rubricator.core.domain.label_words import with_words
from rubricator.core.domain.labels import MAX_DEPTH, MAX_LABELS, Label, LabelTree, checked_guideline, checked_name
from rubricator.core.domain.sentiment import Sentiment
from rubricator.core.domain.sentiment_answers import GivenSentiment, SentimentAnswer
from rubricator.core.formats.input_file import InputFile
from rubricator.core.formats.jsonl_format import decode, write_lines
from rubricator.core.formats.record import MAX_DOCUMENT_CHARACTERS, Record
from rubricator.core.formats.text_file import TextFile
from rubricator.core.util.errors import Remedy, RubricatorError, explain_os_errors
from rubricator.core.util.files import replacing

SHARE_SUFFIX = ".rubricator"
FORMAT = 1
_GZIP = b"\x1f\x8b"

Event = tuple[str, str]  # when a field got a value ("" for its first), and that value
Past = dict[str, list[Event]]  # by field; a parent is named by its uid, and "alias" lists other uids of the same label


@dataclass
class SharedRecord(Record):
    contributions: Sequence[Contribution] = ()
    sentiment_answers: Sequence[SentimentAnswer] = ()


SharedDocument = tuple[SharedRecord, list[Review]]  # the reviews are in the terms of the share's own tree


@dataclass(frozen=True)
class ShareHeader:
    project: str
    annotator: str
    single_label: bool
    encoder: str
    blind: bool
    documents: int
    labels: list[Label]
    pasts: dict[str, Past] = field(default_factory=dict)  # by uid, of removed labels too
    id: str = ""  # of a hand-back
    replaces: tuple[str, ...] = ()  # the same project's earlier hand-backs
    context_columns: tuple[str, ...] = ()
    has_sentiment: bool = False
    question: str = ""  # its name, if the project has several
    question_uid: str = ""


@dataclass(frozen=True)
class ShareFile:
    name: str
    head: ShareHeader
    entries: Callable[[], Iterable[SharedDocument]]
    is_one_of_several: bool = False  # questions of a project that is merged whole


def is_share(path: Path) -> bool:
    return path.suffix.lower() == SHARE_SUFFIX and path.is_file()


def write_share(share: ShareFile, target: Path) -> None:
    lines = (
        {"id": record.id, "text": record.text, "meta": record.meta, "flagged": record.flagged, "note": record.note}
        | {"reviews": [review.as_json() for review in reviews]}
        | _told(record)
        for record, reviews in share.entries()
    )
    with explain_os_errors(f"write {target}"), replacing(target) as draft, gzip.open(draft, "wb", 3) as out:
        write_lines(cast(IO[bytes], out), chain([{"rubricator_share": FORMAT} | asdict(share.head)], lines))


def _told(record: SharedRecord) -> dict[str, Any]:
    """All about sentiments stands under keys of its own, which earlier releases pass over."""
    told: dict[str, Any] = {"contributions": []}
    for each in record.contributions:
        key = "withdrawn_sentiments" if each.kind == ContributionKind.SENTIMENT else "contributions"
        told.setdefault(key, []).append([*each.identity, each.turns])
    sentiments = {each.annotator: each.as_json() for each in record.sentiment_answers}
    return told | ({"sentiments": sentiments} if sentiments else {})


def read_share(path: Path) -> ShareFile:
    size = InputFile.at(path).size
    with explain_os_errors(f"read {path}"), path.open("rb") as file:
        if file.read(2) != _GZIP:
            raise RubricatorError(
                f"{path.name} is neither a project nor a share. Import it instead.", remedy=Remedy.IMPORT
            )
    text = TextFile(InputFile(path.name, size, lambda: path.open("rb"), gzipped=True), "utf-8")
    with _understood(path):
        fields = decode(next(text.lines()))
        if fields.pop("rubricator_share") > FORMAT:
            raise RubricatorError(f"{path.name} was made by a newer Rubricator. Update Rubricator to read it.")
        head = _head(fields)
        tree = LabelTree(head.labels)
        if len(tree) > MAX_LABELS or any(len(tree.ancestors(label.id)) >= MAX_DEPTH for label in tree):
            raise ValueError("too large a tree")

    def entries() -> Iterator[SharedDocument]:
        lines = text.lines()
        next(lines)
        with _understood(path):
            for line in lines:
                yield _entry(decode(_text(line)), tree)

    return ShareFile(path.name, head, entries)


@contextmanager
def _understood(path: Path) -> Iterator[None]:
    try:
        yield
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise RubricatorError(f"{path.name} is not a share, or is damaged. Ask for a fresh copy.") from error


def _head(fields: dict[str, Any]) -> ShareHeader:
    labels = [
        with_words(
            Label(
                int(each["id"]),
                _text(each["uid"]),
                each["parent_id"],
                checked_name(_text(each["name"])),
                _text(each["description"]),
                int(each["colour"]) % 10**6,
                checked_guideline(_text(each.get("guideline", ""))),
            ),
            _words(each),
        )
        for each in fields["labels"]
    ]
    if not len(labels) == len({label.uid for label in labels}) == len({label.id for label in labels if label.id > 0}):
        raise ValueError("a label twice")
    pasts = {
        _text(uid): {_text(name): [(_text(at), _text(value)) for at, value in events] for name, events in past.items()}
        for uid, past in fields["pasts"].items()
    }
    who = (_text(fields["project"]), _text(fields["annotator"]), bool(fields["single_label"]))
    head = ShareHeader(*who, _text(fields["encoder"]), bool(fields["blind"]), int(fields["documents"]), labels, pasts)
    replaces, context = (tuple(map(_text, fields.get(name, ()))) for name in ("replaces", "context_columns"))
    head = replace(head, has_sentiment=bool(fields.get("has_sentiment")))
    texts: dict[str, Any] = {name: _text(fields.get(name, "")) for name in ("id", "question", "question_uid")}
    return replace(head, replaces=replaces, context_columns=context, **texts)


def _words(label: dict[str, Any]) -> dict[str, bool]:
    lists = {True: label.get("evidence_words", ""), False: label.get("ignored_words", "")}
    return {phrase: is_evidence for is_evidence, written in lists.items() for phrase in _text(written).splitlines()}


def _entry(line: dict[str, Any], tree: LabelTree) -> SharedDocument:
    reviews = [_review(each, tree) for each in line["reviews"]]
    if not 0 < len(_text(line["text"]).strip()) <= MAX_DOCUMENT_CHARACTERS:
        raise ValueError("no text, or too much")
    marks: dict[str, Any] = {"flagged": bool(line["flagged"]), "note": _text(line["note"])[:MAX_NOTE_LENGTH]}
    told = [_contribution(*each) for key in ("contributions", "withdrawn_sentiments") for each in line.get(key, ())]
    record = SharedRecord(line["text"], _text(line["id"]), meta=dict(line["meta"].items()), contributions=told, **marks)
    record.sentiment_answers = [_sentiments(who, said, tree) for who, said in line.get("sentiments", {}).items()]
    return record, reviews


def _sentiments(annotator: str, fields: dict[str, Any], tree: LabelTree) -> SentimentAnswer:
    by_label = {
        tree[label_id].id: GivenSentiment(Sentiment(sentiment), bool(drawn_at_random), bool(imported))
        for label_id, sentiment, drawn_at_random, imported, *_ in fields["labels"]
    }
    return SentimentAnswer(_text(annotator), _text(fields["made_at"]), by_label)


def _contribution(kind: str, key: str, made_at: str, edited_at: str, turns: int) -> Contribution:
    if not (isinstance(turns, int) and 0 <= turns < 2**31):
        raise ValueError("no count")
    return Contribution(ContributionKind(kind), _text(key), _text(made_at), _text(edited_at), turns)


def _review(fields: dict[str, Any], tree: LabelTree) -> Review:
    yes, no, unknown = (frozenset(tree[label_id].id for label_id in fields[value]) for value in DECISIONS)
    if State(fields["state"]) is State.UNSEEN or not _text(fields["annotator"]).strip():
        raise ValueError("no answer, or nobody's")
    return Review(
        fields["annotator"],
        State(fields["state"]),
        Origin(fields["origin"]),
        0,
        int(fields[NEWEST_LABEL_KEY]),
        yes,
        no,
        unknown,
        bool(fields["drawn_at_random"]),
        bool(fields["came_labelled"]),
        _text(fields["made_at"]),
        in_bulk=frozenset(in_bulk_of(fields)) & (yes | no),
    )


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError("not text")
    value.encode()  # which fails for bytes that were no UTF-8
    return value

"""The tables as they are today. A change here needs a migration; a test compares the two."""

from sqlalchemy import (
    JSON,
    Boolean,
    CheckConstraint,
    Column,
    Float,
    ForeignKey,
    ForeignKeyConstraint,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
    text,
)

metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_name)s",
        "ix": "ix_%(table_name)s_%(column_0_name)s",
        "ck": "ck_%(table_name)s_%(constraint_name)s",
    }
)


def _owning_document() -> Column[int]:
    return Column("document_id", Integer, ForeignKey("documents.id", ondelete="CASCADE"), primary_key=True)


def _owning_question() -> Column[int]:
    return Column("question_id", Integer, nullable=False, server_default="1")


# One that is removed is only hidden, with all that it owns, so that undo can bring it back.
questions = Table(
    "questions",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("uid", Text, nullable=False),
    Column("name", Text, nullable=False),  # empty while a project has only its first
    Column("columns", JSON, nullable=False),
    Column("removed", Boolean, nullable=False),
    sqlite_autoincrement=True,
)

settings = Table(
    "settings",
    metadata,
    Column("key", Text, primary_key=True),
    Column("value", JSON, nullable=False),
)

labels = Table(
    "labels",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("uid", Text, nullable=False, unique=True),
    Column("parent_id", Integer, ForeignKey("labels.id")),
    Column("name", Text, nullable=False),
    Column("description", Text, nullable=False),
    Column("colour", Integer, nullable=False),
    Column("guideline", Text, nullable=False, server_default=""),
    Column("evidence_words", Text, nullable=False, server_default=""),
    Column("ignored_words", Text, nullable=False, server_default=""),
    _owning_question(),
    sqlite_autoincrement=True,
)

# Documents of the topic that a label was made from. They tell a model what the label means, and are nobody's answers.
seeds = Table(
    "seeds",
    metadata,
    Column("label_id", Integer, primary_key=True),  # no foreign key: they follow a merged label to its replacement
    Column("document_ids", JSON, nullable=False),
)

# Where the documents of a merged or removed label went, so that older models' suggestions can follow them.
label_replacements = Table(
    "heirs",
    metadata,
    Column("label_id", Integer, primary_key=True),
    Column("heir_id", Integer, key="replacement_id", nullable=False),
)

# What merges have told of a label's earlier names and places. Edits made here are in the journal.
label_pasts = Table(
    "label_pasts",
    metadata,
    Column("uid", Text, primary_key=True),
    Column("past", JSON, nullable=False),
    _owning_question(),
)

documents = Table(
    "documents",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("external_id", Text, nullable=False, index=True),
    Column("text_hash", Integer, nullable=False, index=True),
    # Deleting documents or undoing their import only hides them, so that the journal need not hold their text.
    Column("removed", Boolean, nullable=False),
    # Whose review is effective, and its state; the state is repeated here so that queues need no join.
    Column("annotator", Text),
    Column("state", Text, nullable=False),
    Column("meta", JSON, nullable=False),
    Column("text", Text, nullable=False),
    Column("copy_key", Integer, nullable=False, server_default="0"),  # see `store/copy_keys.py`
    # A non-answer is removed too, so that nothing counts or serves it, but its rows stay in the table.
    Column("set_aside", Boolean, nullable=False, server_default="0"),
    _owning_question(),  # and so that of its reviews, marks and predictions
    CheckConstraint("state IN ('unseen', 'skipped', 'reviewed')", name="state"),
    Index("ix_documents_queue", "removed", "question_id", "state"),
    Index("ix_documents_copies", "copy_key", "removed", "state", "question_id"),
    Index("ix_documents_set_aside", "set_aside", sqlite_where=text("set_aside = 1")),
    sqlite_autoincrement=True,
)

# One for each table that was imported. It counts while any of its rows is present, so the journal need not hold it.
imports = Table(
    "imports",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("first_id", Integer, nullable=False),  # its documents are those from this id to the last
    Column("last_id", Integer, nullable=False),
    Column("first_row", Integer, nullable=False),  # and so are its rows
    Column("last_row", Integer, nullable=False),
    Column("name", Text, nullable=False),
    Column("created_at", Text, nullable=False),
    Column("layout", JSON(none_as_null=True)),  # null if it was no table of the person's own
)

# The documents that an import gave each question but the first.
import_ranges = Table(
    "import_ranges",
    metadata,
    Column("import_id", Integer, primary_key=True),
    Column("question_id", Integer, primary_key=True),
    Column("first_id", Integer, nullable=False),
    Column("last_id", Integer, nullable=False),
)

# Every document has at least one. A row is hidden with its first question's document, or by undoing its import.
source_rows = Table(
    "source_rows",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("position", Integer, nullable=False),  # in the table given back; at first it is the id
    Column("document_id", Integer, ForeignKey("documents.id", ondelete="CASCADE"), index=True),
    Column("kind", Text, nullable=False),
    Column("layout_id", Integer, nullable=False),  # the import whose headings its cells stand under
    Column("removed", Boolean, nullable=False),
    Column("cells", JSON(none_as_null=True)),  # see `formats/stored_cells.py`
    sqlite_autoincrement=True,
)

# The documents that a row has had in each question but the first. The newest that is not deleted is today's.
row_documents = Table(
    "row_documents",
    metadata,
    Column("row_id", Integer, ForeignKey("source_rows.id", ondelete="CASCADE"), primary_key=True),
    _owning_document(),
    Index("ix_row_documents_document_id", "document_id"),
    sqlite_with_rowid=False,
)

# Salted hashes of the rows that were erased. See `store/erased_keys.py`.
erased_keys = Table(
    "erased_keys",
    metadata,
    Column("digest", Integer, primary_key=True),
    Column("row_id", Integer, primary_key=True),
    Column("import_id", Integer, nullable=False),
    Column("strength", Integer, nullable=False),
    sqlite_with_rowid=False,
)

imported_files = Table(
    "imported_files",
    metadata,
    Column("path", Text, primary_key=True),  # only a name, if an older format noted the import
    Column("digest", Text, primary_key=True),
)

tallies = Table(
    "tallies",
    metadata,
    Column("question_id", Integer, primary_key=True),
    Column("name", Text, primary_key=True),
    Column("count", Integer, nullable=False),
)

own_columns = Table(
    "own_columns",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
)

cells = Table(
    "cells",
    metadata,
    _owning_document(),
    Column("column_id", Integer, primary_key=True),
    Column("number", Float, nullable=False),
    Column("folded", Text, nullable=False),
    Index("ix_cells_order", "column_id", "number", "folded"),
    sqlite_with_rowid=False,
)

reviews = Table(
    "reviews",
    metadata,
    _owning_document(),
    Column("annotator", Text, primary_key=True),
    Column("state", Text, nullable=False),
    Column("origin", Text, nullable=False),
    Column("entry_id", Integer, nullable=False, index=True),
    Column("horizon", Integer, key="newest_label_id", nullable=False),
    Column("drawn_at_random", Boolean, nullable=False, server_default="0"),
    Column("came_labelled", Boolean, nullable=False, server_default="0"),
    Column("made_at", Text, nullable=False, server_default=""),
    Column("merged", Boolean, nullable=False, server_default="0"),
    CheckConstraint("state IN ('skipped', 'reviewed')", name="state"),
)

decisions = Table(
    "decisions",
    metadata,
    Column("document_id", Integer, primary_key=True),
    Column("annotator", Text, primary_key=True),
    Column("label_id", Integer, ForeignKey("labels.id"), primary_key=True),
    Column("value", Text, nullable=False),
    Column("in_bulk", Boolean, nullable=False, server_default="0"),
    Index("ix_decisions_by_label", "label_id", "document_id"),
    ForeignKeyConstraint(
        ["document_id", "annotator"], ["reviews.document_id", "reviews.annotator"], ondelete="CASCADE"
    ),
    CheckConstraint("value IN ('yes', 'no', 'unknown')", name="value"),
)

machine_answers = Table(
    "machine_answers",
    metadata,
    _owning_document(),
    Column("horizon", Integer, key="newest_label_id", nullable=False),
)

machine_labels = Table(
    "machine_labels",
    metadata,
    _owning_document(),
    Column("label_id", Integer, ForeignKey("labels.id"), primary_key=True, index=True),
)

# Derived from the reviews, the machine's answers and the tree. A document with no decision has no row.
statuses = Table(
    "statuses",
    metadata,
    _owning_document(),
    Column("status", Integer, nullable=False),
    _owning_question(),
    Index("ix_statuses_status", "status", "question_id"),
)

# The labels that the tables given back have shown, by which an import knows which cells a person has changed.
exported_labels = Table(
    "exported_labels",
    metadata,
    _owning_document(),
    Column("digest", Integer, primary_key=True),
    Column("by_people", Boolean, nullable=False),
    Column("horizon", Integer, key="newest_label_id", nullable=False),
)

marks = Table(
    "marks",
    metadata,
    _owning_document(),
    Column("flagged", Boolean, nullable=False),
    Column("note", Text, nullable=False),
)

# See `core/domain/contributions.py`.
contributions = Table(
    "contributions",
    metadata,
    _owning_document(),
    Column("kind", Text, primary_key=True),
    Column("key", Text, primary_key=True),
    Column("made_at", Text, primary_key=True),
    Column("edited_at", Text, primary_key=True),
    Column("turns", Integer, nullable=False),
    Column("displaced", JSON(none_as_null=True)),
    sqlite_with_rowid=False,
)

handed_out = Table(
    "handed_out",
    metadata,
    _owning_document(),
    Column("annotator", Text, primary_key=True),
    Column("drawn_from_all", Boolean, nullable=False),  # false if its share passed over machine-labelled documents
    sqlite_with_rowid=False,
)

vectors = Table(
    "vectors",
    metadata,
    _owning_document(),
    Column("encoder", Text, nullable=False),  # its fingerprint
    Column("vector", LargeBinary, nullable=False),  # the mean of the token states, at one byte a value
)

models = Table(
    "models",
    metadata,
    Column("id", Text, primary_key=True),
    Column("number", Integer, nullable=False),
    Column("created_at", Text, nullable=False),
    Column("head", Text, nullable=False),
    Column("recipe", Text, nullable=False),
    Column("examples", Integer, nullable=False),
    Column("entry_id", Integer, nullable=False),  # that of the newest answer that it learned from
    Column("label_ids", JSON, nullable=False),  # in the order of predictions.scores
    Column("parent_ids", JSON, nullable=False, server_default="[]"),  # of those labels, when it was trained
    Column("pinned", Boolean, nullable=False, server_default="0"),
    Column("basis", Text),  # for a cross-validation, a digest of all that it learned from
    Column("quality", JSON(none_as_null=True)),  # its headline figure then, with both ends of the interval
    _owning_question(),
    UniqueConstraint("question_id", "number"),
)

predictions = Table(
    "predictions",
    metadata,
    _owning_document(),
    Column("model_id", Text, ForeignKey("models.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("scores", LargeBinary, nullable=False),  # little-endian float32
    Column("confidence", Float, index=True),  # null if it suggests no label
)

suggestions = Table(
    "suggestions",
    metadata,
    Column("document_id", Integer, ForeignKey("predictions.document_id", ondelete="CASCADE"), primary_key=True),
    # No foreign key: a model may outlive one of its labels.
    Column("label_id", Integer, primary_key=True),
    Column("score", Float, nullable=False),
    Index("ix_suggestions_by_label", "label_id", "document_id"),
)

# People's. One counts while its document has the label, and the document's copies follow it.
sentiments = Table(
    "sentiments",
    metadata,
    _owning_document(),
    Column("annotator", Text, primary_key=True),
    Column("label_id", Integer, ForeignKey("labels.id"), primary_key=True, index=True),
    Column("sentiment", Text, nullable=False),
    Column("drawn_at_random", Boolean, nullable=False),
    Column("imported", Boolean, nullable=False),
    Column("entry_id", Integer, nullable=False),
    Column("made_at", Text, nullable=False),
)

# See `store/machine_sentiments.py`. No foreign key for the label: undo may bring a removed one back.
machine_sentiments = Table(
    "machine_sentiments",
    metadata,
    _owning_document(),
    Column("label_id", Integer, primary_key=True),
    Column("chances", Integer, nullable=False),  # 0 if there are none
    Column("basis", Integer, nullable=False),  # 0 if it was imported, and not read
    Column("clause_start", Integer, nullable=False),
    Column("clause_end", Integer, nullable=False),
    sqlite_with_rowid=False,
)

# Apart from the chances, which are read and rewritten for the whole project.
sentiment_features = Table(
    "sentiment_features",
    metadata,
    _owning_document(),
    Column("label_id", Integer, primary_key=True),
    Column("features", LargeBinary, nullable=False),
)

journal = Table(
    "journal",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("created_at", Text, nullable=False),
    Column("annotator", Text, nullable=False),
    Column("description", Text, nullable=False),
    Column("document_id", Integer),
    Column("shown", JSON(none_as_null=True)),  # the suggestion that was on screen
    Column("undone", Boolean, nullable=False, index=True),
    Column("is_merge", Boolean, nullable=False, server_default="0"),
    Column("question_id", Integer, server_default="1"),  # null if it concerns them all
    sqlite_autoincrement=True,
)

journal_changes = Table(
    "journal_changes",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("entry_id", Integer, ForeignKey("journal.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("kind", Text, nullable=False),
    Column("subject", JSON, nullable=False),
    Column("before", JSON(none_as_null=True)),
    Column("after", JSON(none_as_null=True)),
    _owning_question(),
)

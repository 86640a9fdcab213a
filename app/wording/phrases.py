"""Phrases that the window and the commands share."""

from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from rubricator.core.analysis.intervals import Estimate
from rubricator.core.domain.deciders import LabelSource, Status
from rubricator.core.domain.documents import Document, State
from rubricator.core.domain.label_words import phrases_of
from rubricator.core.domain.labels import Codebook, Label, LabelTree
from rubricator.core.formats.headings import listed
from rubricator.core.review.queues import Queue, QueueKind
from rubricator.core.store.backups import Backup
from rubricator.core.store.copies import Coverage
from rubricator.core.store.counters import Counts
from rubricator.core.store.models import ModelInfo
from rubricator.core.training.options import HEADS
from rubricator.core.training.versions import InactiveReason
from rubricator.core.util.errors import Message, Remedy

if TYPE_CHECKING:  # every command would wait for these
    from rubricator.core.discovery.topic_draft import TopicDraft
    from rubricator.core.estimation.autolabel import BestGuesses
    from rubricator.core.formats import Writer
    from rubricator.core.store.merge_edits import MergeReport
    from rubricator.core.team.sharing import Share

BEST_RATINGS = {"": "Say which end is better", "higher": "Higher is better", "lower": "Lower is better"}
INSIGHT_VIEWS = {
    "Why did it say that?": {"document": "This document", "words": "A label's words"},
    "How good is it?": {"quality": "Quality", "versions": "Model history", "map": "Map"},
    "Which labels are wrong?": {"mistakes": "Possible mistakes"},
    "Have I found them all?": {"search": "Find all of a label"},
    "Do people agree?": {"agreement": "Agreement"},
}
_STATE_NAMES = {State.UNSEEN: "Not reviewed", State.SKIPPED: "Skipped", State.REVIEWED: "✓ Reviewed"}
_SOURCE_NAMES: dict[LabelSource | None, str] = {
    LabelSource.BULK: "Labelled in bulk",
    LabelSource.PARTIAL: "Partly reviewed",
    LabelSource.BOTH: "Finished by machine",
    LabelSource.BULK_PARTIAL: "Partly labelled in bulk",
    LabelSource.BULK_BOTH: "Finished by machine",
    LabelSource.MACHINE: "Machine-labelled",
}
QUEUE_NAMES = {
    QueueKind.MIXED: "Most useful first",
    QueueKind.SHUFFLED: "Random",
    QueueKind.FILE: "File order",
    QueueKind.CONFIDENT: "Most confident first",
    QueueKind.LABEL: "Find all of a label",
    QueueKind.PARTIAL: "Labels left open",
    QueueKind.SKIPPED: "Skipped",
    QueueKind.FLAGGED: "Flagged",
    QueueKind.DISPUTES: "Disagreements",
    QueueKind.RANDOM: "Random draws",
    QueueKind.SUSPECTS: "Possible mistakes",
    QueueKind.FILTER: "Filter from Browse",
    QueueKind.LIST: "Selected in Browse",
}
GIGABYTE = 10**9
SOUND = "The database and the models are sound."


def count_of(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def about(seconds: float) -> str:
    if seconds < 55:
        return f"about {max(1, round(seconds / 5)) * 5} s"
    return f"about {round(seconds / 60)} min" if seconds < 5400 else f"about {round(seconds / 3600)} h"


def size_text(size: int) -> str:
    return f"{size / GIGABYTE:,.1f} GB" if size >= GIGABYTE else f"{size / 10**6:.{int(size < 10**7)}f} MB"


def backup_cells(backup: Backup, counts: tuple[int, int] | None) -> list[str]:
    spread = f" in {questions} questions" if (questions := backup.count_questions()) > 1 else ""
    holds = f"{count_of(counts[0], 'document')}{spread}, {counts[1]:,} reviewed" if counts else "cannot be read"
    return [f"{backup.made_at.astimezone():%Y-%m-%d %H:%M}", holds, backup.reason, size_text(backup.size)]


def value_text(value: object) -> str:
    """A cell of the user's, for reading."""
    return "; ".join(map(value_text, value)) if isinstance(value, list) else "" if value is None else str(value)


def document_details(document: Document, context_columns: Collection[str] = ()) -> list[str]:
    """Its other columns, each on one line."""
    return [
        " ".join(f"{name}: {value_text(value)}"[:300].split())
        for name, value in document.meta.items()
        if value not in ("", None) and name not in context_columns
    ]


def context_summary(columns: Sequence[str], reopened: int = 0) -> str:
    said = f"Each text is read with {listed(columns)}." if columns else "No column is context."
    again = "is open again, since its answer was" if reopened == 1 else "are open again, since their answers were"
    return said + f" {count_of(reopened, 'document')} {again} given in another context." * bool(reopened)


def coverage_summary(coverage: Coverage, *, has_context: bool) -> str:
    """Of an answer to a document that has copies."""
    same = f"{coverage.same_text:,} rows with this text{' and context' * has_context}"
    if coverage.covered == coverage.same_text and coverage.is_exact:
        return f"Your answer covers all {same}." if coverage.same_text > 2 else f"Your answer covers the {same}."
    return f"Your answer covers {'at most ' * (not coverage.is_exact)}{coverage.covered:,} of the {same}."


def state_name(document: Document, status: Status) -> str:
    return "Disputed" if document.disputed else _SOURCE_NAMES.get(status.source) or _STATE_NAMES[document.state]


def decided_names(document: Document, status: Status, tree: LabelTree, *, is_blind: bool = False) -> str:
    """Its labels, with the model's marked as such."""
    given, by_machine = label_names(tree, sorted(document.labels)), Status.MACHINE in status
    if by_machine and is_blind:
        return given
    guessed = (by_machine and label_names(tree, sorted(document.machine_labels))) or ""
    if status.no_label_fits:
        return "No label (machine)" if by_machine else "No label"
    return "; ".join(filter(None, [given, guessed and f"{guessed} (machine)"]))


def label_names(tree: LabelTree, label_ids: Iterable[int]) -> str:
    return ", ".join(tree[label_id].name for label_id in label_ids if label_id in tree)


def queue_name(queue: Queue, tree: LabelTree, *, is_blind: bool = False) -> str:
    if is_blind and queue.kind == QueueKind.MIXED:
        return "Random order"
    if label_id := queue.label_id and tree.replacement(queue.label_id):
        return f"{'Find all of' if queue.kind == QueueKind.LABEL else 'May need'} {tree[label_id].name}"
    return QUEUE_NAMES[QueueKind(queue.kind)]


def model_name(model: ModelInfo, *, with_head: bool = True) -> str:
    source = count_of(model.examples, "example") if model.examples else "the labels alone"
    recipe = "" if model.recipe == "quick" else f" ({model.recipe})"
    head = f": {HEADS[model.head]}{recipe}" if with_head else ","
    return f"Model {model.number}{head} from {source}"


def why_not_in_use(model: ModelInfo, reason: InactiveReason) -> str:
    if reason is InactiveReason.LOSES_BASE:
        return (
            f"Model {model.number} is not in use, because it was trained from scratch and lacks what the model that "
            "this project started from had learned. Model history can compare the two."
        )
    if reason is InactiveReason.WORSE:
        return (
            f"Model {model.number} is clearly worse than the active model on the same documents, so it is not in use."
        )
    return f"Model {model.number} is not in use, because another model was chosen while it trained."


def learned_undone_answers(model: ModelInfo) -> Message:
    said = f"Model {model.number} learned from answers that have been undone, so its figures may be too high."
    return Message(f"{said} Train a new one.", Remedy.TRAIN)


def export_summary(count: int, file: Path, companion: Path | None, rows: int | None = None) -> str:
    """`rows` are those of a whole table that is given back."""
    written = count_of(count, "document") if rows is None else count_of(rows, "row")
    return f"Wrote {written} to {file}{f', with {companion.name} beside it' if companion else ''}."


def undecided_note(writer: "Writer", counts: Counts) -> str:
    if writer.says_unknown or not (partial := counts.having(Status.UNKNOWN | Status.UNFINISHED)):
        return ""
    return (
        f"{writer.title} cannot say that a label is unknown, so the file has no decision for "
        f"{count_of(partial, 'partly reviewed document')}. CSV, Excel and JSON Lines keep those."
    )


def labels_imported(added: int, codebook: Codebook) -> str:
    guided = count_of(len(codebook.guidelines), "label")
    note = f" The file's other columns became the guidelines of {guided}." if codebook.guidelines else ""
    return " ".join([f"Added {count_of(added, 'label')}.{note}", *codebook.notes])


def sample_note(draft: "TopicDraft") -> str:
    sample = f"a random {draft.sampled:,} of {count_of(draft.documents, 'document')}"
    return f"The topics come from {sample}, so their sizes are estimates." if draft.is_sample else ""


def share_summary(share: "Share") -> str:
    return f"{share.file.name}: {count_of(share.documents, 'document')}, {share.in_common:,} in common"


def merge_summary(report: "MergeReport") -> str:
    answers = ", ".join(f"{count:,} by {who}" for who, count in sorted(report.answers.items()))
    counts = {"new document": report.added, "new label": report.new_labels, "changed label": report.changed_labels}
    parts = [f"{count_of(sum(report.answers.values()), 'answer')} ({answers})"] if answers else []
    parts += [count_of(count, noun) for noun, count in counts.items() if count]
    brought = f"Merged {', '.join(parts) or 'their changes, with no new answer'}."
    sentences = (
        brought if report.changed else "Nothing is new, and nothing changed.",
        f"They withdrew {count_of(report.withdrawn, 'answer')}." if report.withdrawn else "",
        f"People disagree on {count_of(report.disputes, 'document')}." if report.disputes else "",
        with_colleagues(report.handed_out) if report.handed_out else "",
    )
    return " ".join(filter(None, sentences))


def with_colleagues(count: int) -> str:
    return f"Colleagues still have {count_of(count, 'unanswered document')}."


def taken_back(count: int, left: int) -> str:
    return f"Took back {count_of(count, 'document')} for your queues.{f' {with_colleagues(left)}' if left else ''}"


def figure(value: float | None) -> str:
    """Of agreement."""
    return "–" if value is None else f"{value:.2f}"


def agreement_summary(alpha: Estimate | None, documents: int) -> str:
    if not documents:
        return "No document has answers by two people yet. Hand out shares with an overlap, and merge them."
    basis = f"{count_of(documents, 'document')} that several people answered"
    if alpha is None:
        return f"All answers are the same on the {basis}, so agreement cannot be told from chance."
    return (
        f"Krippendorff's alpha is {alpha.value:.2f}, on {basis}. Its 95% interval is {alpha.low:.2f} to "
        f"{alpha.high:.2f}."
    )


def guesses_summary(guesses: "BestGuesses", *, is_done: bool) -> str:
    said = f"The model {'labelled' if is_done else 'would label'} {count_of(len(guesses.labels), 'document')}."
    none = f" For {len(guesses.no_label_fits):,} more, its best guess is that no label fits."
    same = f" For {len(guesses.nothing_to_add):,} more, it adds nothing to people's labels."
    return said + none * bool(guesses.no_label_fits) + same * bool(guesses.nothing_to_add)


def marked_words(label: Label) -> str:
    lists = {"Evidence": phrases_of(label, is_evidence=True), "No evidence": phrases_of(label, is_evidence=False)}
    return " ".join(f"{title}: {', '.join(phrases)}." for title, phrases in lists.items() if phrases)


def masking_note(name_columns: Collection[str]) -> str:
    also = f" The names in {listed(list(name_columns))} are masked wherever they occur." if name_columns else ""
    return f"Names, addresses and long numbers are masked.{also} Masking can miss a name, so read each one."


RARE_WORDS_REMOVED = (
    "An earlier release trained this model, so the exported copy has its rare words taken out, and its scores may "
    "differ a little. Retrain before you export to get the same scores."
)

"""Writing a project's documents to a file."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from rubricator.core.domain.deciders import Status, bulk_labels, open_labels, status_of, with_machine
from rubricator.core.domain.documents import State
from rubricator.core.domain.filters import Filter, Show
from rubricator.core.domain.labels import LabelPath
from rubricator.core.erasure.written_files import WrittenKind
from rubricator.core.formats import writer_for
from rubricator.core.formats.record import BULK_COLUMN, NO_LABEL_COLUMN, OPEN_COLUMN, ExportLayout, Record
from rubricator.core.io.exported_sentiments import stated_sentiments
from rubricator.core.io.protected_files import refuse_protected
from rubricator.core.project import Project
from rubricator.core.redaction.masked_cells import CellMasker
from rubricator.core.redaction.masking import masker_for
from rubricator.core.scoring.scorer import score_backlog
from rubricator.core.store.counters import Counts
from rubricator.core.util.errors import RubricatorError
from rubricator.core.util.files import writing
from rubricator.core.util.progress import Progress, in_steps, silent


def export_file(
    project: Project,
    target: Path,
    format_name: str | None = None,
    *,
    predictions: bool = False,
    progress: Progress = silent,
    document_ids: Sequence[int] | None = None,
    masked: bool = False,
) -> int:
    """Those documents, or all, in import order; returns how many. The target is replaced only by a whole export."""
    writer = writer_for(target, format_name)
    files = {target: writer.write}
    if writer.companion and (companion := writer.companion_of(target)):
        if companion == target:
            raise RubricatorError(
                f"{target.name} is the name of this format's second file. End it in {writer.suffixes[0]}."
            )
        files[companion] = writer.companion[1]
    for path in files:
        refuse_protected(project, path)
    with ExitStack() as opened:  # first, so that a folder that cannot be written is found before the long work
        outputs = [(opened.enter_context(writing(path)), write) for path, write in files.items()]
        if predictions:
            score_backlog(project, progress, document_ids)
        documents = project.documents
        ids = documents.ids() if document_ids is None else sorted(documents.states(document_ids))
        in_use = frozenset(documents.count_by_label())
        disputes = bool(documents.matching(Filter(show=Show.DISPUTED)))
        masker, columns = CellMasker(project, masker_for(project, progress)) if masked else None, documents.meta_types()
        layout = ExportLayout(
            {name: {"str"} if masker and masker.masks_whole(name) else types for name, types in columns.items()},
            predictions,
            documents.any_marked(),
            project.tree(),
            project.single_label,
            in_use,
            disputes,
            _decider_columns(documents.counts()),
            project.has_sentiment or project.sentiments.any(),
        )
        for out, write in outputs:
            records = _records(project, layout, ids, progress)
            write(out, (_masked(each, masker) for each in records) if masker else records, layout)
            out.flush()  # a full disk shows before either file replaces its target
    for path in files:
        project.note_written(path, WrittenKind.MASKED_EXPORT if masked else WrittenKind.EXPORT)
    return len(ids)


def _masked(record: Record, masker: CellMasker) -> Record:
    row = record.meta
    return replace(
        record,
        id=record.id and masker.mask_id(record.id),
        text=masker.text(record.text, row),
        note=masker.text(record.note, row),
        meta={name: masker.cell(name, value, row) for name, value in row.items()},
    )


def _decider_columns(counts: Counts) -> tuple[str, ...]:
    needed = {
        BULK_COLUMN: counts.having(Status.BULK),
        OPEN_COLUMN: counts.having(Status.MACHINE | Status.OPEN),
        NO_LABEL_COLUMN: counts.having(Status.MACHINE, but_not=Status.MACHINE_LABEL),
    }
    return tuple(name for name, count in needed.items() if count)


def _records(project: Project, layout: ExportLayout, ids: list[int], progress: Progress) -> Iterator[Record]:
    tree, single_label = project.tree(), project.single_label
    names = {label.id: tree.names(label.id) for label in tree}

    def paths(label_ids: Iterable[int]) -> tuple[LabelPath, ...]:
        return tuple(sorted(names[label_id] for label_id in label_ids))

    for page in map(project.documents.many, in_steps(ids, "Exporting", progress)):
        suggestions = project.models.suggestions([document.id for document in page]) if layout.predictions else {}
        sentiments = project.sentiments.of_documents([document.id for document in page]) if layout.sentiments else {}
        for document in page:
            review, suggestion = document.review, suggestions.get(document.id)
            status = status_of(review, document.machine, tree, single_label)
            machine = document.machine if Status.MACHINE in status else None
            shown = {*document.labels, *document.machine_labels, *(suggestion.labels if suggestion else ())}
            yield Record(
                document.text,
                document.external_id,
                paths(document.labels),
                document.state,
                document.meta,
                paths(document.machine_labels),
                paths(review.unknown_labels(tree)) if review and review.state is State.REVIEWED else (),
                review.annotator if review else None,
                {names[each]: suggestion.scores[each] for each in suggestion.labels if each in names}
                if suggestion
                else {},
                flagged=document.flagged,
                note=document.note,
                drawn_at_random=bool(review and review.drawn_at_random),
                disputed_labels=paths(document.disputed),
                bulk_labels=paths(bulk_labels(review, tree)),
                machine_answered=machine is not None,
                open_labels=paths(open_labels(with_machine(review, machine), tree, single_label)) if machine else (),
                is_unfinished=Status.UNFINISHED in status or bool(document.disputed),
                sentiments=stated_sentiments(found, shown, tree) if (found := sentiments.get(document.id)) else None,
            )

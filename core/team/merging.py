"""Bringing other people's decisions in, from their projects or from the files that they hand back."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path

from rubricator.core.errors import DamagedProject, RubricatorError
from rubricator.core.filters import Filter, Show
from rubricator.core.formats.record import Record
from rubricator.core.progress import Progress, Step, silent
from rubricator.core.project import DATABASE_NAME, Project
from rubricator.core.share_file import Entry, ShareFile, ShareHeader, read_share
from rubricator.core.store.database import chunks
from rubricator.core.store.journal import Edit
from rubricator.core.store.label_history import read_history
from rubricator.core.store.merge_edits import MergeReport, ShareMerge
from rubricator.core.store.rows import read_tree


def merge(project: Project, others: Sequence[Path], progress: Progress = silent) -> MergeReport:
    """One journal entry, and one transaction: a failure or a cancellation changes nothing."""
    with ExitStack() as opened:
        return merge_shares(project, [_work_at(path, project, opened) for path in others], progress)


def merge_shares(project: Project, works: Sequence[ShareFile], progress: Progress = silent) -> MergeReport:
    for work in works:
        if work.head.single_label != project.single_label:
            kinds = ("any number of labels", "one label")
            raise RubricatorError(
                f"{work.name} takes {kinds[work.head.single_label]} a document, and {project.name} takes "
                f"{kinds[project.single_label]}, so they cannot be merged. Export one of them, and import that file."
            )
    report, edit = MergeReport(), Edit(project.annotator, f"Merge {', '.join(work.name for work in works)}")
    with project.database.write_alone("a merge") as connection:
        before = read_tree(connection)
        for work in works:
            ShareMerge(connection, edit, work, report).write(progress)
        after = read_tree(connection)
    report.new_labels, report.changed_labels = len(after) - len(before), sum(each != after[each.id] for each in before)
    report.changed = edit.entry_id is not None
    report.disputes = len(project.documents.matching(Filter(show=Show.DISPUTED)))
    return report


def share_file_of(
    project: Project, document_ids: Sequence[int], progress: Progress = silent, *, answers: bool = True
) -> ShareFile:
    with project.database.read() as connection:
        pasts = read_history(connection).pasts
    settings = (project.single_label, project.encoder, project.is_blind)
    head = ShareHeader(project.name, project.annotator, *settings, len(document_ids), list(project.tree()), pasts)

    def entries() -> Iterator[Entry]:
        for number, some in enumerate(chunks(document_ids)):
            progress(Step("Writing the documents", number * 500, len(document_ids)))
            reviews = project.documents.every_review(some) if answers else {}
            for each in project.documents.many(some):
                flagged, note = (each.flagged, each.note) if answers else (False, "")
                record = Record(each.text, each.external_id, meta=each.meta, flagged=flagged, note=note)
                yield record, reviews.get(each.id, [])

    return ShareFile(project.name, head, entries)


def _work_at(path: Path, project: Project, opened: ExitStack) -> ShareFile:
    if path.is_file() and path.name != DATABASE_NAME:
        return read_share(path)
    try:
        other = opened.enter_context(Project.open(path))
    except DamagedProject as error:
        raise RubricatorError(f"{error.finding} Ask for a fresh copy.") from error
    if other.folder == project.folder:
        raise RubricatorError(f"{project.name} cannot be merged into itself. Name a colleague's share or project.")
    return share_file_of(other, other.documents.ids())


merge_works, work_of = merge_shares, share_file_of  # released names

"""Bringing other people's decisions in, from their projects or from the files that they hand back."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path

from rubricator.core.domain.contributions import OF_ANNOTATORS, Contribution
from rubricator.core.domain.filters import Filter, Show
from rubricator.core.formats.share_file import SharedDocument, SharedRecord, ShareFile, ShareHeader, read_share
from rubricator.core.project import DATABASE_NAME, Project, project_folder
from rubricator.core.store.contributions import read_contributions
from rubricator.core.store.journal import Edit
from rubricator.core.store.label_history import read_history
from rubricator.core.store.merge_edits import MergeReport, ShareMerge
from rubricator.core.store.merged_files import is_merged, note_merged
from rubricator.core.store.rows import read_tree
from rubricator.core.store.sentiment_edits import read_sentiment_answers
from rubricator.core.team.snapshot import snapshot_of
from rubricator.core.util.errors import RubricatorError
from rubricator.core.util.progress import Progress, in_steps, silent


def merge(project: Project, others: Sequence[Path], progress: Progress = silent) -> MergeReport:
    """One journal entry, and one transaction: a failure or a cancellation changes nothing."""
    with ExitStack() as opened:
        return merge_shares(project, [_share_at(path, project, opened, progress) for path in others], progress)


def merge_shares(project: Project, shares: Sequence[ShareFile], progress: Progress = silent) -> MergeReport:
    for share in shares:
        if share.head.single_label != project.single_label:
            kinds = ("any number of labels", "one label")
            raise RubricatorError(
                f"{share.name} takes {kinds[share.head.single_label]} a document, and {project.name} takes "
                f"{kinds[project.single_label]}, so they cannot be merged. Export one of them, and import that file."
            )
    report = MergeReport()
    edit = Edit(project.annotator, f"Merge {', '.join(share.name for share in shares)}", is_merge=True)
    with project.database.write_alone("a merge") as connection:
        before = read_tree(connection)
        for share in shares:
            if not is_merged(connection, share.head.id):
                ShareMerge(connection, edit, share, report).write(progress)
                note_merged(connection, share.head)
        after = read_tree(connection)
    report.new_labels, report.changed_labels = len(after) - len(before), sum(each != after[each.id] for each in before)
    report.changed = edit.entry_id is not None
    report.disputes = len(project.documents.matching(Filter(show=Show.DISPUTED)))
    report.handed_out = len(project.handed_out.ids())
    return report


def share_file_of(
    project: Project, document_ids: Sequence[int], progress: Progress = silent, *, answers: bool = True
) -> ShareFile:
    with project.database.read() as connection:
        pasts = read_history(connection).pasts
    settings = (project.single_label, project.encoder, project.is_blind)
    head = ShareHeader(
        project.name,
        project.annotator,
        *settings,
        len(document_ids),
        list(project.tree()),
        pasts,
        context_columns=tuple(project.context_columns),
        has_sentiment=project.has_sentiment,
    )

    def entries() -> Iterator[SharedDocument]:
        for some in in_steps(document_ids, "Writing the documents", progress):
            reviews = project.documents.every_review(some) if answers else {}
            with project.database.read() as connection:
                recorded = read_contributions(connection, some if answers else ())
                sentiments = read_sentiment_answers(connection, some if answers else ())
            for each in project.documents.many(some):
                flagged, note = (each.flagged, each.note) if answers else (False, "")
                record = SharedRecord(each.text, each.external_id, meta=each.meta, flagged=flagged, note=note)
                record.contributions = [
                    Contribution(*one.identity, one.turns)
                    for one in recorded[each.id]
                    if one.turns or one.kind not in OF_ANNOTATORS
                ]
                record.sentiment_answers = list(sentiments[each.id].values())
                yield record, reviews.get(each.id, [])

    return ShareFile(project.name, head, entries)


def _share_at(path: Path, project: Project, opened: ExitStack, progress: Progress) -> ShareFile:
    if path.is_file() and path.name != DATABASE_NAME:
        return read_share(path)
    if (folder := project_folder(path)) == project.folder:
        raise RubricatorError(f"{project.name} cannot be merged into itself. Name a colleague's share or project.")
    other = opened.enter_context(snapshot_of(folder, project.folder, progress))
    return share_file_of(other, other.documents.ids())

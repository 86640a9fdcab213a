"""Bringing other people's decisions in, from their projects or from the files that they hand back."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from itertools import chain
from pathlib import Path

from rubricator.core.domain.contributions import OF_ANNOTATORS, Contribution
from rubricator.core.domain.filters import Filter, Show
from rubricator.core.domain.questions import Question, name_key
from rubricator.core.formats.headings import listed
from rubricator.core.formats.share_file import SharedDocument, SharedRecord, ShareFile, ShareHeader, read_share
from rubricator.core.project import DATABASE_NAME, Project, project_folder
from rubricator.core.store.contributions import read_contributions
from rubricator.core.store.journal import Edit
from rubricator.core.store.label_history import read_history
from rubricator.core.store.merge_edits import MergeReport, ShareMerge
from rubricator.core.store.merged_files import is_merged, note_merged
from rubricator.core.store.question_scope import in_question
from rubricator.core.store.rows import read_tree
from rubricator.core.store.sentiment_edits import read_sentiment_answers
from rubricator.core.team.snapshot import snapshot_of
from rubricator.core.util.errors import RubricatorError
from rubricator.core.util.progress import Progress, in_steps, silent


def merge(project: Project, others: Sequence[Path], progress: Progress = silent) -> MergeReport:
    """One journal entry, and one transaction: a failure or a cancellation changes nothing."""
    with ExitStack() as opened:
        shares = [share for path in others for share in _shares_at(path, project, opened, progress)]
        return merge_shares(project, shares, progress)


def merge_shares(project: Project, shares: Sequence[ShareFile], progress: Progress = silent) -> MergeReport:
    """Each goes to the question that it came from. One from elsewhere goes to the current question."""
    report, every = MergeReport(), project.questions.all()
    routed = [(share, question) for share in shares if (question := _question_for(project, share, every, report))]
    for share, question in routed:
        if share.head.single_label != question.single_label:
            kinds = ("any number of labels", "one label")
            raise RubricatorError(
                f"{share.name} takes {kinds[share.head.single_label]} a document, and "
                f"{project.question(question.id).title} takes {kinds[question.single_label]}, "
                "so they cannot be merged. Export one of them, and import that file."
            )
    edit = Edit(project.annotator, f"Merge {', '.join(dict.fromkeys(each.name for each in shares))}", is_merge=True)
    with project.database.write_alone("a merge") as connection:
        for question_id in dict.fromkeys(question.id for _, question in routed):
            with in_question(connection, question_id):
                before = read_tree(connection)
                for share in (each for each, question in routed if question.id == question_id):
                    if not is_merged(connection, share.head.id):
                        ShareMerge(connection, edit, share, report).write(progress)
                        note_merged(connection, share.head)
                after = read_tree(connection)
            report.new_labels += len(after) - len(before)
            report.changed_labels += sum(each != after[each.id] for each in before)
    report.changed = edit.entry_id is not None
    for each in map(project.question, {question.id for _, question in routed} or [project.question_id]):
        report.disputes += len(each.documents.matching(Filter(show=Show.DISPUTED)))
        report.handed_out += len(each.handed_out.ids())
    return report


def _question_for(project: Project, share: ShareFile, every: list[Question], report: MergeReport) -> Question | None:
    head, current = share.head, project.questions.current()
    owner = project.questions.owning([label.uid for label in head.labels])
    by_uid = (each for each in every if each.id == owner or (not owner and each.uid == head.question_uid != ""))
    by_name = (each for each in every if not owner and name_key(each.name) == name_key(head.question))
    found = next(chain(by_uid, by_name), None)
    if found is None and (owner or (head.question_uid and (share.is_one_of_several or len(every) > 1))):
        said = f"{share.name} has answers to the question {listed([head.question or head.project])}"
        if not share.is_one_of_several:
            raise RubricatorError(f"{said}, which {project.name} does not have. Nothing was merged.")
        report.notes.append(f"{said}, which this project does not have, and those are left out.")
        return None
    found = found or (every[0] if share.is_one_of_several else current)
    if found != current and not share.is_one_of_several:
        report.notes.append(f"{share.name} belongs to the question {listed([found.name])}, and was merged there.")
    return found


def share_file_of(
    project: Project, document_ids: Sequence[int], progress: Progress = silent, *, answers: bool = True
) -> ShareFile:
    with project.database.read() as connection:
        pasts = read_history(connection).pasts
    settings, question = (project.single_label, project.encoder, project.is_blind), project.questions.current()
    head = ShareHeader(
        project.title,
        project.annotator,
        *settings,
        len(document_ids),
        list(project.tree()),
        pasts,
        context_columns=tuple(project.context_columns),
        has_sentiment=project.has_sentiment,
        question=question.name if question.uid or project.questions.are_several() else "",
        question_uid=question.uid,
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


def _shares_at(path: Path, project: Project, opened: ExitStack, progress: Progress) -> list[ShareFile]:
    """A project gives one for each of its questions."""
    if path.is_file() and path.name != DATABASE_NAME:
        return [read_share(path)]
    if (folder := project_folder(path)) == project.folder:
        raise RubricatorError(f"{project.name} cannot be merged into itself. Name a colleague's share or project.")
    other = opened.enter_context(snapshot_of(folder, project.folder, progress))
    shares = [share_file_of(each, each.documents.ids()) for each in other.each_question()]
    return [replace(each, is_one_of_several=len(shares) > 1) for each in shares]

"""Handing out parts of a project as files, opening one as a project, and handing it back."""

import random
import re
import uuid
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from rubricator.core.domain.context import CONTEXT_COLUMNS
from rubricator.core.domain.documents import State
from rubricator.core.domain.filters import Filter, Show
from rubricator.core.erasure.written_files import WrittenKind
from rubricator.core.formats.share_file import (
    SHARE_SUFFIX,
    SharedDocument,
    ShareFile,
    is_share,
    read_share,
    write_share,
)
from rubricator.core.inference.encoder_files import DEFAULT_ENCODER, is_folder
from rubricator.core.io.protected_files import refuse_protected
from rubricator.core.project import Project, checked_person
from rubricator.core.redaction.masking import id_masker
from rubricator.core.store.contributions import documents_with_contributions
from rubricator.core.store.sentiment_edits import documents_with_sentiments
from rubricator.core.store.sentiments import SENTIMENT_ON
from rubricator.core.team.merging import merge_shares, share_file_of
from rubricator.core.util.errors import RubricatorError, explain_os_errors
from rubricator.core.util.progress import Progress, silent

USUAL_OVERLAP = 0.2
SHARE_OF = "share_of"  # a setting: the name of the project that this one is a share of
_HAND_BACKS = "hand_backs"  # a setting: the ids of the files that were handed back


@dataclass(frozen=True)
class Share:
    annotator: str
    file: Path
    documents: int
    in_common: int


def hand_out(
    project: Project,
    people: Sequence[str],
    folder: Path,
    *,
    size: int | None = None,
    overlap: float = USUAL_OVERLAP,
    blind: bool = False,
    columns: Sequence[str] = (),
    progress: Progress = silent,
) -> list[Share]:
    """Each gets `size` documents, or all that are still to do are split.

    A share holds nobody's answers, and of the person's own columns only the context and those named. The `overlap` of
    each share is the same for everyone. For a lone colleague, or when nothing is left to do, it is taken from what is
    reviewed here.
    """
    people = list(map(checked_person, people))
    files = [folder / (file_stem(f"{project.title} for {name}") + SHARE_SUFFIX) for name in people]
    if not people or len({file.name.casefold() for file in files}) < len(people):
        raise RubricatorError("Name at least one colleague, and give each a different name.")
    for file in filter(Path.exists, files):
        raise RubricatorError(f"{file} is there already, and may hold somebody's work. Choose another folder.")
    carried, mask_id = {*project.columns_named(columns, " to share"), *project.context_columns}, id_masker(project)
    waiting, counts = project.documents.matching(Filter(show=Show.OPEN)), project.documents.counts()
    common, parts = _split(project, waiting, len(people), size, overlap)
    shares = []
    try:
        with explain_os_errors(f"write to {folder}"):
            folder.mkdir(parents=True, exist_ok=True)
        for name, file, part in zip(people, files, parts, strict=True):
            content = share_file_of(project, sorted([*common, *part]), progress, answers=False)
            head = replace(content.head, annotator=name, blind=blind)
            write_share(replace(content, head=head, entries=partial(_trimmed, content, carried, mask_id)), file)
            shares.append(Share(name, file, len(common) + len(part), len(common)))
        unreviewed_in_common = set(common).intersection(waiting)
        project.handed_out.add(
            {name: [*unreviewed_in_common, *part] for name, part in zip(people, parts, strict=True)},
            drawn_from_all=len(waiting) == counts.documents - counts.reviewed - counts.skipped,
        )
    except BaseException:
        for share in shares:
            share.file.unlink()
        raise
    for share in shares:
        project.note_written(share.file, WrittenKind.SHARE)
    return shares


def _trimmed(content: ShareFile, columns: set[str], mask_id: Callable[[str], str]) -> Iterator[SharedDocument]:
    for record, reviews in content.entries():
        meta = {name: value for name, value in record.meta.items() if name in columns}
        yield replace(record, id=mask_id(record.id or ""), meta=meta), reviews


def take_back(project: Project, people: Sequence[str] = ()) -> int:
    """Lets the queues serve what those colleagues, or all, have not answered. Returns how many documents that frees.

    Answers that they hand back later are still merged.
    """
    people, known = list(map(checked_person, people)), project.handed_out.by_colleague()
    for name in (name for name in people if name not in known):
        others = ", ".join(filter(None, known))
        advice = f" Name one of these colleagues: {others}." if others else ""
        raise RubricatorError(f"No unanswered document is with {name}.{advice}")
    return project.handed_out.take_back(people)


def open_share(file: Path, folder: Path, encoder: str | None = None, progress: Progress = silent) -> Project:
    """A new project that holds the share, and signs with the name that it was made for."""
    content = read_share(file)
    named = content.head.encoder
    is_elsewhere = is_folder(named) and not (Path(named).is_absolute() and Path(named).is_dir())
    encoder = encoder or (None if is_elsewhere or named == DEFAULT_ENCODER else named)

    def fill(project: Project) -> None:
        project.sign_as(content.head.annotator)
        project.set_setting("blind", content.head.blind)
        project.set_setting(SHARE_OF, content.head.project)
        project.set_setting(CONTEXT_COLUMNS, content.head.context_columns)
        project.set_setting(SENTIMENT_ON, content.head.has_sentiment)
        if content.head.question:
            project.questions.adopt(content.head.question, content.head.question_uid)
        merge_shares(project, [content], progress)

    return Project.create(folder, single_label=content.head.single_label, encoder=encoder, fill=fill)


def hand_back(project: Project, file: Path, progress: Progress = silent) -> int:
    """Writes the tree and every document that has, or has had, an answer or a mark. Returns how many those are."""
    refuse_protected(project, file)
    if file.is_file() and file.stat().st_size and not is_share(file):
        try:
            read_share(file)
        except RubricatorError as error:  # it may be the table that the lead imported, which this project cannot know
            raise RubricatorError(f"{file} is no share, and is not written over. Choose another name.") from error
    shown = (Show.REVIEWED, Show.SKIPPED, Show.FLAGGED, Show.NOTED)
    with project.database.read() as connection:
        ids = {*documents_with_contributions(connection), *documents_with_sentiments(connection)}
    ids.update(*(project.documents.matching(Filter(show=show)) for show in shown))
    content = share_file_of(project, sorted(ids), progress)
    head = replace(content.head, id=uuid.uuid4().hex, replaces=tuple(project.setting(_HAND_BACKS) or ()))
    write_share(replace(content, head=head), file)
    project.note_written(file, WrittenKind.SHARE)
    project.remember(_HAND_BACKS, [*head.replaces, head.id])
    return len(ids)


def file_stem(words: str) -> str:
    """That every system takes."""
    return re.sub(r"[^\w ().,-]", "_", words)


def _split(
    project: Project, waiting: list[int], people: int, size: int | None, overlap: float
) -> tuple[list[int], list[list[int]]]:
    """Documents that are still with a colleague come last."""
    if not 0 <= overlap <= 1:
        raise RubricatorError("The overlap is a part of each share, from 0 to 1.")
    away = set(project.handed_out.ids().tolist())
    waiting = sorted(random.sample(waiting, len(waiting)), key=away.__contains__)
    if people == 1 or not waiting:
        whole = size or len(waiting) or project.documents.counts().reviewed
        common, rest = project.documents.draw(round(overlap * whole), State.REVIEWED), waiting
    else:
        most = round(len(waiting) / (people - (people - 1) * overlap))
        in_common = round(overlap * min(size or most, most))
        common, rest = waiting[:in_common], waiting[in_common:]
    rest = rest[: people * (size - len(common))] if size else rest
    if len(rest) < people and not common:
        raise RubricatorError(f"There are too few unreviewed documents to give everyone a share: {len(waiting):,}.")
    return common, [rest[place::people] for place in range(people)]

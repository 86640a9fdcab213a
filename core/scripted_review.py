"""The review loop for a script: serving the next documents, and taking their answers."""

import math
import random
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Any

from rubricator.core.domain.deciders import open_labels
from rubricator.core.domain.documents import Document, State
from rubricator.core.domain.filters import Filter, Show
from rubricator.core.domain.labels import format_path
from rubricator.core.domain.suggestion import SOUGHT
from rubricator.core.estimation.unfamiliar import draws_from, unfamiliar_files
from rubricator.core.formats.answer_file import FileAnswer, read_answers
from rubricator.core.formats.record import MACHINE_SENTIMENT
from rubricator.core.inference.trainer_process import TrainerProcess
from rubricator.core.project import Project
from rubricator.core.review.queues import POOL, Pick, Queue, QueueKind, plan_queue
from rubricator.core.review.sentiment_check import serve_sentiments, served_sentiments
from rubricator.core.review.spot_check import current_spot_check, start_spot_check
from rubricator.core.scoring.scorer import score_backlog, scoring_here
from rubricator.core.scoring.sentiment_job import open_scorer
from rubricator.core.store.review_edits import review_document
from rubricator.core.store.sentiment_edits import give_sentiments, require_labels
from rubricator.core.training.policy import USUALLY_EVERY
from rubricator.core.training.retrain import retrain_if_behind
from rubricator.core.util.errors import RubricatorError
from rubricator.core.util.progress import Progress, Step, silent

_SERVED = "served"  # a setting: the documents that await an answer, and how each was drawn
_MOST_SCORED, _SCORING_SECONDS = 50_000, 30


class ServedKind(StrEnum):
    USEFUL = "useful"
    RANDOM = "random"
    SPOT_CHECK = "spot-check"
    LIKELY = "likely"
    UNFAMILIAR = "unfamiliar"
    SENTIMENT = "sentiment"


@dataclass(frozen=True)
class ServedDocument:
    document: Document
    suggested: tuple[int, ...]


def serve(
    project: Project,
    trainer: TrainerProcess,
    count: int,
    kind: str = ServedKind.USEFUL,
    progress: Progress = silent,
    chance: random.Random | None = None,
    label_id: int | None = None,
) -> list[ServedDocument]:
    """Documents of this kind that were served before, and have no answer yet, come first, unless handed out since.

    `label_id` is the label whose likely documents are sought.
    """
    if kind == ServedKind.LIKELY and project.is_blind:
        raise RubricatorError(
            "The order of this queue shows what a model thinks, and the project is in blind mode. Turn that off first."
        )
    if kind == ServedKind.SPOT_CHECK:
        return _serve_spot_check(project, count, chance)
    documents, saved = project.documents, project.setting(_SERVED) or []
    states = documents.states(project.handed_out.without([each["id"] for each in saved]))
    partial = set(documents.matching(Filter(show=Show.PARTIAL, only=tuple(states))))
    waiting = [each for each in saved if states.get(each["id"]) is State.UNSEEN or each["id"] in partial]
    own = [each for each in waiting if each["kind"] == kind and (each["shown"] or {}).get(SOUGHT) == label_id]
    suggests = bool(project.tree() and documents.counts().documents) and not project.is_blind
    if len(own) < count:
        if suggests:
            chooses = kind in (ServedKind.USEFUL, ServedKind.LIKELY)
            _bring_model_up_to_date(project, trainer, progress, choose=chooses)
        queue, ahead = _queue_of(project, kind, count, label_id, chance, progress), [each["id"] for each in own]
        picks = _picks(project, queue, count - len(own), ahead, chance, progress)
        ids = [pick.document_id for pick in picks]
        if suggests:
            score_backlog(project, progress, ids)
        made = project.models.suggestions(ids) if suggests else {}
        shown = {each: said.as_shown(said.labels) for each, said in made.items()}
        new = [
            {"id": each, "kind": kind, "random": pick.drawn_at_random, "shown": queue.as_shown(shown.get(each))}
            for each, pick in zip(ids, picks, strict=True)
        ]
        project.remember(_SERVED, [*(each for each in waiting if each["id"] not in ids), *new])
        own += new
    tree, by_id = project.tree(), {each.id: each for each in documents.many([each["id"] for each in own[:count]])}

    def suggested(document: Document, shown: dict[str, Any] | None) -> tuple[int, ...]:
        """With the labels that people have given it, since its answer will take their place."""
        left = open_labels(document.review, tree, single_label)
        guessed = [each for each in shown.get("labels", ()) if each in left] if suggests and shown else []
        return *sorted(document.labels - tree.with_ancestors(guessed)), *guessed

    single_label = project.single_label
    return [ServedDocument(by_id[each["id"]], suggested(by_id[each["id"]], each["shown"])) for each in own[:count]]


def serve_sentiment_checks(project: Project, count: int, progress: Progress = silent) -> list[dict[str, Any]]:
    """Labels drawn at random, as lines to print. A sentiment that is then given for one is a random check."""
    drawn, tree = serve_sentiments(project, count), project.tree()
    ids = [each for each, _ in drawn]
    if drawn and not project.is_blind:
        progress(Step("Reading sentiments"))
        open_scorer(project, progress)[0].read_documents(ids)
    found, by_id = project.sentiments.of_documents(ids), {each.id: each for each in project.documents.many(ids)}
    lines = []
    for document_id, label_id in drawn:
        path, said = tree.path(label_id), None if project.is_blind else found[document_id][label_id].by_machine
        line = {"id": by_id[document_id].external_id, "text": by_id[document_id].text, "about": path}
        lines.append(line | {MACHINE_SENTIMENT: {path: said.value} if said else {}})
    return lines


def record_answers(project: Project, file: Path) -> dict[str, int]:
    """Each is its own step of undo, as in the window, and covers the copies that have no row in the file.

    One bad row leaves the project as it was.
    """
    answers, blank, unread = read_answers(file)
    tree, check = project.tree(), current_spot_check(project)
    served: dict[int, dict[str, Any]] = {each["id"]: each for each in project.setting(_SERVED) or []}
    if check and not check.is_void:
        served |= {each: {"random": check.is_random_sample, "shown": None} for each in check.waiting}
    named: dict[str, list[Document]] = defaultdict(list)
    for document in project.documents.named([each.id for each in answers]):
        named[document.external_id].append(document)
    answered_singly, covered = {each.id for alike in named.values() for each in alike}, 0
    drawn = set(served_sentiments(project))
    awaited = {*served, *(document_id for document_id, _ in drawn)}
    with project.database.write() as connection:
        for answer in answers:
            try:
                if unknown := [path for path in (*(answer.labels or ()), *answer.sentiments) if not tree.find(path)]:
                    raise RubricatorError(f"{project.subject} has no label {format_path(unknown[0])}.")
                document = _document_of(answer, named[answer.id], awaited)
                felt = {label.id: said for path, said in answer.sentiments.items() if (label := tree.find(path))}
                at_random = [each for each in felt if (document.id, each) in drawn]
                give = partial(give_sentiments, connection, project.annotator, document.id, felt, at_random)
                if answer.labels is not None or not felt:
                    how = served.get(document.id, {})
                    labels = frozenset(label.id for path in answer.labels or () if (label := tree.find(path)))
                    yes = None if answer.labels is None else labels
                    count = review_document(
                        connection,
                        project.annotator,
                        document.id,
                        yes,
                        how.get("shown"),
                        None,
                        how.get("random", False),
                        with_copies=True,
                        spared=answered_singly,
                        then=give if felt else None,
                    )
                    covered += 0 if yes is None else count - 1
                else:
                    give()
                if felt:
                    require_labels(connection, document.id, felt)
            except RubricatorError as error:
                raise RubricatorError(f"{file.name}, row {answer.row}: {error} No answer was recorded.") from error
    answered = sum(each.labels is not None for each in answers)
    skipped = sum(each.labels is None and not each.sentiments for each in answers)
    further = {"copies": covered, "sentiments": sum(len(each.sentiments) for each in answers)}
    further["unread_sentiments"] = unread
    return {"answered": answered, "skipped": skipped, "blank": blank} | {name: n for name, n in further.items() if n}


def _document_of(answer: FileAnswer, named: list[Document], served: Collection[int]) -> Document:
    """Two files may have numbered their rows alike."""
    with_text = [each for each in named if each.text == answer.text] or named
    found = [each for each in with_text if each.id in served] or with_text
    if not found:
        raise RubricatorError(f"There is no document with the id {answer.id}.")
    if len(found) > 1:
        raise RubricatorError(f"{len(found)} documents have the id {answer.id}. Give the text too, to tell them apart.")
    return found[0]


def _serve_spot_check(project: Project, count: int, chance: random.Random | None) -> list[ServedDocument]:
    """It goes on with an unfinished check, and otherwise draws that many."""
    if project.is_blind:
        raise RubricatorError(
            "A spot check shows machine labels, and the project is in blind mode. Turn that off first."
        )
    check = current_spot_check(project)
    if not (check and check.is_under_way):
        check = start_spot_check(project, count, chance)
    ids = project.copies.one_of_each(check.waiting, count)
    by_id = {each.id: each for each in project.documents.many(ids)}
    return [ServedDocument(by_id[each], tuple(sorted(check.drawn[each]))) for each in ids]


def _bring_model_up_to_date(project: Project, trainer: TrainerProcess, progress: Progress, *, choose: bool) -> None:
    """What the window does in the background."""
    every = project.setting("retrain_every")
    if every != 0 or not project.models.active():
        retrain_if_behind(project, trainer, progress, answers=every or USUALLY_EVERY, encode_corpus=False)
    for size, seconds in ((POOL, math.inf), (_MOST_SCORED, _SCORING_SECONDS)) if choose else ():
        score_backlog(project, progress, project.documents.sample(size), seconds=seconds)


def _queue_of(
    project: Project, kind: str, count: int, label_id: int | None, chance: random.Random | None, progress: Progress
) -> Queue:
    if kind == ServedKind.UNFAMILIAR:
        model = project.models.active()
        files = unfamiliar_files(project, model, scoring_here(project, progress), progress) if model else []
        return draws_from(project, files, count, chance)
    kinds: dict[str, QueueKind] = {ServedKind.USEFUL: QueueKind.MIXED, ServedKind.LIKELY: QueueKind.LABEL}
    return Queue(kinds.get(kind, QueueKind.SHUFFLED), label_id)


def _picks(
    project: Project, queue: Queue, count: int, ahead: Sequence[int], chance: random.Random | None, progress: Progress
) -> list[Pick]:
    counts = project.documents.counts()
    position = counts.examples + counts.skipped + len(ahead)
    return plan_queue(
        project,
        queue,
        count,
        ahead=ahead,
        position=position,
        chance=chance,
        progress=progress,
    ).picks

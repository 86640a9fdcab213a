"""The one step of the job that comes next, with its reason in plain words."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from enum import StrEnum

from rubricator.app.wording.phrases import count_of
from rubricator.core.domain.deciders import Status
from rubricator.core.domain.questions import Question
from rubricator.core.estimation.finish_line import FinishLine
from rubricator.core.estimation.unlabelled_sample import FEWEST_ANSWERS
from rubricator.core.review.spot_check import SIZES, SpotCheck
from rubricator.core.store.counters import Counts

RANDOM_ANSWERS, FIRST_SPOT_CHECK = 20, SIZES[0]
_USUAL_ANSWERS, _GOOD_ENOUGH = 200, 0.9  # without a goal, the model may finish after either


class StepKind(StrEnum):
    IMPORT = "import"
    NON_ANSWERS = "non-answers"
    LABELS = "labels"
    FIRST_ANSWERS = "first answers"
    RANDOM_ANSWERS = "random answers"
    MORE_ANSWERS = "more answers"
    LABEL_THE_REST = "label the rest"
    SPOT_CHECK = "spot check"
    SENTIMENT_CHECK = "sentiment check"
    NAMES = "names"
    QUESTION = "question"
    RESULTS = "results"
    REPORT = "report"
    EXPORT = "export"
    DONE = "done"


@dataclass(frozen=True)
class NextStep:
    kind: StepKind
    title: str
    reason: str
    action: str = ""  # the caption of its button
    skip: str = ""  # that of the way around it, if it has one


@dataclass(frozen=True)
class Standing:
    """Where one question stands."""

    counts: Counts
    has_labels: bool
    non_answers: str = ""  # a sentence on those that are proposed
    line: FinishLine | None = None
    goal: float | None = None
    check: SpotCheck | None = None
    open_question: Question | None = None  # another that has documents with no label
    has_unchecked_sentiments: bool = False
    has_topic_labels: bool = False  # which Discover made
    report: str = ""  # the name of the file that was just saved


def next_step(standing: Standing, passed: Collection[StepKind] = ()) -> NextStep:
    """`passed` are the steps that were skipped, or done in a way that the project does not show."""
    return next(each for each in _steps(standing) if each.kind not in passed)


def _steps(now: Standing) -> Iterator[NextStep]:
    counts = now.counts
    if not counts.documents:
        reason = "Choose a workbook or another file that holds your texts. It stays on this computer."
        yield NextStep(StepKind.IMPORT, "Import your file", reason, "Import…")
    if now.non_answers:
        reason = f"{now.non_answers} They would distort the shares."
        yield NextStep(StepKind.NON_ANSWERS, "Set the non-answers aside", reason, "See them…", "Not now")
    if not now.has_labels:
        reason = (
            "Discover proposes topics from your texts. Your report will use their names, so rename any that "
            "are unclear."
        )
        yield NextStep(StepKind.LABELS, "Make your labels", reason, "Go to Discover")
    if counts.open:
        yield from _teaching(now)
        title = f"Let the model label the other {count_of(counts.open, 'document')}"
        reason = "Its labels are marked as its own, and one undo takes them back."
        yield NextStep(StepKind.LABEL_THE_REST, title, reason, "Label the rest")
    check, by_machine = now.check, counts.having(Status.MACHINE)
    onward = "Skip" if now.open_question or now.has_topic_labels or now.has_unchecked_sentiments else "Skip to Results"
    if check and check.is_under_way:
        title = f"Finish the spot check: {len(check.waiting):,} to go"
        yield NextStep(
            StepKind.SPOT_CHECK, title, "Correct any that are wrong, and confirm the batch.", "Go on", onward
        )
    elif by_machine and not (check and check.figure and not check.is_void):
        title = f"Check {min(FIRST_SPOT_CHECK, by_machine)} of the model's labels"
        reason = "They are drawn at random, so your report can say how often the model is right."
        yield NextStep(StepKind.SPOT_CHECK, title, reason, "Start the spot check", onward)
    if now.has_unchecked_sentiments:
        reason = "The model can mistake praise for blame, so your findings name neither until you have checked some."
        yield NextStep(StepKind.SENTIMENT_CHECK, "Check the sentiments", reason, "Check them…", "Skip")
    if now.has_topic_labels:
        reason = "They become your report's headlines, so they must make sense to its reader. F2 renames a label."
        yield NextStep(StepKind.NAMES, "Check your labels' names", reason, "Go to Labels", "They are fine")
    if question := now.open_question:
        reason = f"This question is labelled, and “{question.name}” is not yet."
        yield NextStep(StepKind.QUESTION, "Go on to the next question", reason, "Open it", "Skip to Results")
    reason = "Every document is labelled. Results shows the biggest themes, who differs and what changed."
    yield NextStep(StepKind.RESULTS, "See the results", reason, "Go to Results")
    reason = "It opens with a page of findings, and follows the filter, periods and rating that you pick in Results."
    yield NextStep(StepKind.REPORT, "Save a report", reason, "Save a report…", "Skip")
    saved = f"The report is saved as {now.report}. " * bool(now.report)
    reason = f"{saved}Your own table comes back with every row, and with its labels beside it."
    yield NextStep(StepKind.EXPORT, "Export your table", reason, "Export…", "Skip")
    yield NextStep(StepKind.DONE, "The job is done", f"{saved}When you have further rows, import them here.", "Import…")


def _teaching(now: Standing) -> Iterator[NextStep]:
    counts, line = now.counts, now.line
    if counts.read < FEWEST_ANSWERS:
        title = f"Review {_more(min(FEWEST_ANSWERS - counts.read, counts.open), counts)}"
        reason = "The model learns from you, so read each one. Tick the labels that fit, and press Enter."
        reason += " A repeated text counts once." * bool(counts.copies)
        yield NextStep(StepKind.FIRST_ANSWERS, title, reason, "Go to Review")
    if line and (line.is_rough or line.unchecked_files):
        reason = "Only answers to random documents show how often the model is right."
        yield NextStep(StepKind.RANDOM_ANSWERS, "Review some random documents", reason, "Draw them", "Skip")
    if now.goal and line and not line.has_plateaued:
        left, reason = line.answers_left(now.goal) or 0, f"That is roughly what your goal of {100 * now.goal:g}% takes."
    else:
        is_good = bool(line and not line.is_rough and (line.right.value >= _GOOD_ENOUGH or line.has_plateaued))
        left = 0 if is_good else min(_USUAL_ANSWERS, counts.documents // 40 * 10) - counts.read
        reason = "The model could finish now, but each further answer makes it better."
    if left > 0:
        title = f"Review {_more(min(left, counts.open), counts)}, or finish now"
        yield NextStep(StepKind.MORE_ANSWERS, title, reason, "Go to Review", "Finish now")


def _more(count: int, counts: Counts) -> str:
    return count_of(count, "more document" if counts.read else "document")

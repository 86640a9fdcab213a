"""The finish line and the spot check in sentences, for the window, the commands and the report alike."""

import math
from collections.abc import Sequence

from rubricator.core.analysis.intervals import Estimate
from rubricator.core.domain.deciders import MIXED, LabelSource, Status
from rubricator.core.estimation.finish_line import WEAKEST_NAMED, FinishLine
from rubricator.core.estimation.unfamiliar import NewFile
from rubricator.core.estimation.unlabelled_sample import FEWEST_ANSWERS
from rubricator.core.formats.headings import listed
from rubricator.core.review.spot_check import SpotCheck
from rubricator.core.store.counters import Counts

TOO_EARLY = f"An estimate of how right the project is takes {FEWEST_ANSWERS} answers and a model."


def percent(share: float) -> str:
    """Rounded down, so that 95% is never shown before it is reached. Figures near 100 get a decimal."""
    tenths = math.floor(1000 * share + 1e-6)
    return f"{tenths / 10:g}%" if tenths >= 900 else f"{tenths // 10}%"


def with_interval(found: Estimate) -> str:
    """The interval is rounded outwards."""
    if found.low == found.high:
        return percent(found.value)
    return f"{percent(found.value)} ({math.floor(100 * found.low)}–{math.ceil(100 * found.high - 1e-6)})"


def describe_deciders(counts: Counts) -> str:
    """Whose the documents' labels are. Each document is in one part."""
    parts = {
        "read and answered by people": counts.of(LabelSource.PERSON),
        "labelled by people in bulk": counts.of(LabelSource.BULK),
        "begun by people and finished by the model": counts.of(LabelSource.BOTH),
        "labelled in bulk and finished by the model": counts.of(LabelSource.BULK_BOTH),
        "labelled by the model": counts.of(LabelSource.MACHINE),
        "partly decided by people": counts.of(LabelSource.PARTIAL),
        "partly labelled in bulk": counts.of(LabelSource.BULK_PARTIAL),
        "not labelled yet": counts.of(None),
    }
    said = ", ".join(f"{count:,} {how}" for how, count in parts.items() if count)
    stale = sum(
        count
        for status, count in counts.by_status.items()
        if Status.OPEN in status and status.source in (LabelSource.MACHINE, *MIXED)
    )
    none = f" No label fits {counts.no_label_fits:,} of them." * bool(counts.no_label_fits)
    later = f" The model has yet to decide newer labels for {stale:,}." * bool(stale)
    copies = f" People's answers include {counts.copies:,} taken over from a document with the same text."
    whole = f"{counts.documents:,} document{'' if counts.documents == 1 else 's'}"
    return f"{whole}{': ' * bool(said)}{said}.{none}{copies * bool(counts.copies)}{later}"


def describe_non_answers(count: int) -> str:
    more = (
        "1 further document is a non-answer, and is"
        if count == 1
        else f"{count:,} further documents are non-answers, and are"
    )
    return f"{more} left out of every figure." * bool(count)


def describe_finish_line(line: FinishLine | None, counts: Counts, *, single_label: bool) -> str:
    in_bulk = counts.having(Status.BULK)
    unread = f"labels that were given in bulk to {in_bulk:,} document{'' if in_bulk == 1 else 's'}"
    if line is None and in_bulk and not counts.unfinished:
        return f"Nothing shows how right the {unread} are, so there is no figure. Reviewing those documents would tell."
    if line is None:
        return TOO_EARLY + f" The {unread} are no answers." * bool(in_bulk)
    if not line.unfinished:
        return "People have answered every document."
    figure = with_interval(line.right)
    if not counts.open:
        said = f"The project is {figure} right." if single_label else f"The project's micro-F1 is {figure}."
    else:
        outcome = f"it would be {figure} right" if single_label else f"its micro-F1 would be {figure}"
        said = f"If the model finished the project now, {outcome}."
    basis = "the model's scores"
    if line.basis == "spot-check":
        basis = "the spot check" + f", or by {basis} for {line.by_scores:,} documents outside it" * bool(line.by_scores)
    rough = " The figure is rough, because hardly any answers were drawn at random." * line.is_rough
    left_out = f" It leaves out the {unread}." * bool(in_bulk)
    return f"{said} That takes people's answers as right, and judges the rest by {basis}.{left_out}{rough}"


def describe_rightness(line: FinishLine, *, single_label: bool, is_labelled: bool, noun: str = "documents") -> str:
    """In words that need no statistics."""
    if line.is_rough:
        return f"Too few {noun} were checked at random to say how often the model is right."
    value, low = (math.floor(100 * each + 1e-6) for each in (line.right.value, line.right.low))
    spread = f"probably {low} to {math.ceil(100 * line.right.high - 1e-6)}"
    basis = "Taken together" if is_labelled else "With the model's best guesses for the rest"
    if single_label:
        return f"{basis}, about {value} {noun} in 100 have the right label ({spread})."
    return (
        f"{basis}, the labels score about {value} out of 100 ({spread}), where 100 means that none is wrong or missing."
    )


def describe_weakest(line: FinishLine) -> str:
    """Those that a goal is waiting for, or else the lowest."""
    named = (line.mostly_missed or line.weakest)[:WEAKEST_NAMED]
    recalls = ", ".join(f"{each.path} {with_interval(each.recall)}" for each in named if each.recall.value < 0.995)
    return f"The model finds the smallest share of these labels' documents (recall): {recalls}." * bool(recalls)


def describe_unfamiliar(files: Sequence[NewFile]) -> str:
    """For the first that lacks random answers."""
    if not (file := next((each for each in files if each.answers_needed), None)):
        return ""
    return (
        f"Many documents of {file.name} are unlike the answered ones, and may be on subjects that no label covers. "
        f"The intervals are wider for that. {file.answers_needed:,} more random answers from that file would tell."
    )


def describe_goal(line: FinishLine, goal: float) -> str:
    left, wanted = line.answers_left(goal), f"{100 * goal:g}%"
    if line.reaches(goal):
        return f"Your goal of {wanted} is reached."
    if left is None:
        if line.mostly_missed:
            paths = listed([each.path for each in line.mostly_missed])
            why = f"the model may miss most documents of {paths}. The queue “Find all of a label” looks for them"
        elif line.unchecked_files:
            why = f"too few answers were drawn at random from {line.unchecked_files[0].name}"
        else:
            why = "hardly any answers were drawn at random. The queue “Most useful first” draws some"
        return f"Your goal of {wanted} is not reached yet, because {why}."
    if line.has_plateaued:
        return (
            f"More answers have stopped helping the model. Reaching {wanted} would mean answering about {left:,} more "
            "documents yourself. Merge labels that it confuses, or retrain with the deep recipe."
        )
    again = " Then let the model label the rest again." if line.has_machine_labels else ""
    return f"Reaching {wanted} will take roughly {left:,} more answers from the queue “Most useful first”.{again}"


def describe_spot_check(check: SpotCheck | None, *, single_label: bool, with_f1: bool = True) -> str:
    if check is None:
        return "No spot check has been made."
    if check.is_void:
        return f"The spot check of {check.made_on} is void, because the machine labels have changed since."
    if not (figure := check.figure):
        left = f"A spot check is under way, and {len(check.waiting):,} of its {len(check.drawn):,} documents are left."
        earlier = (
            check.earlier
            and check.earlier.figure
            and describe_spot_check(check.earlier, single_label=single_label, with_f1=with_f1)
        )
        return f"{earlier} {left}" if earlier else left
    drawn = (
        f"A spot check on {check.made_on} drew {len(check.drawn):,} of {check.population:,} machine-labelled documents"
    )
    right = len(check.drawn) - len(check.wrong_ids)
    deleted = f" {check.unjudged:,} of them were deleted without an answer, and count as wrong." * bool(check.unjudged)
    if single_label:
        outcome = f"{right:,} were right, so the machine labels are {with_interval(figure)} right"
    else:
        outcome = (
            f"{right:,} were wholly right" + f", and the machine labels' micro-F1 is {with_interval(figure)}" * with_f1
        )
    said = f"{drawn} at random.{deleted} {outcome}."
    if check.copies:
        said += f" Its answers also cover {check.copies:,} further {'copy' if check.copies == 1 else 'copies'}."
    if check.copies and check.others > 0 and (single_label or with_f1):
        said += (
            f" For the {check.others:,} documents that are left, the figure is {with_interval(check.figure_of_others)}."
        )
    return said

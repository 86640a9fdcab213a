"""Commands that work towards the finish line: how far the project is, the review loop, and labelling the rest."""

from pathlib import Path
from typing import Any

import click

from rubricator.app.cli.edits import find_label
from rubricator.app.cli.terminal import PATH, editing, json_flag, opened, progress_bars, scoring_if_possible, show
from rubricator.app.wording.phrases import count_of, guesses_summary, model_name, with_colleagues
from rubricator.core.domain.context import context_of
from rubricator.core.estimation.autolabel import best_guesses, expected_precision
from rubricator.core.estimation.autolabel_precision import apply_plan, precision_curve
from rubricator.core.estimation.finish_line import GOAL, FinishLine, finish_line, finish_line_from, sample_for_estimate
from rubricator.core.formats.jsonl_format import json_line
from rubricator.core.inference.trainer_process import TrainerProcess
from rubricator.core.project import Project
from rubricator.core.results.screening_progress import recall_goal, screening_progress
from rubricator.core.results.screening_summaries import describe_found, describe_stopping
from rubricator.core.results.summaries import (
    describe_deciders,
    describe_finish_line,
    describe_goal,
    describe_non_answers,
    describe_spot_check,
    describe_unfamiliar,
    describe_weakest,
    with_interval,
)
from rubricator.core.review.queues import NO_RANDOM_SAMPLE
from rubricator.core.review.spot_check import USUAL_SIZE, current_spot_check
from rubricator.core.scripted_review import ServedKind, record_answers, serve, serve_sentiment_checks
from rubricator.core.util.errors import RubricatorError

_USUAL_COUNT, _MOST_SERVED = 20, 5000


@click.command()
@click.argument("folder", metavar="PROJECT", type=PATH)
@click.option("--goal", "written", metavar="P", help="Say how many answers are left until then, such as 0.95.")
@click.option(
    "--find", "sought", metavar="PATH", help="Say how many of that label are found. The goal is then a recall."
)
@json_flag
def status(folder: Path, written: str | None, sought: str | None, as_json: bool) -> None:
    """Count documents and labels, and estimate how right the project is."""
    with opened(folder) as project, progress_bars() as progress:
        asked, score = _share(written, "goal") if written else None, scoring_if_possible(project, progress)
        goal, recall = (None if sought else asked) or project.setting(GOAL), asked or recall_goal(project)
        search = screening_progress(project, find_label(project, sought), score, progress) if sought else None
        line = finish_line(project, score, progress)
        counts, model, check = status_of(project, line, goal), project.models.active(), current_spot_check(project)
        decided, questions, question = project.documents.counts(), project.questions.all(), project.questions.current()
    single_label, machine = counts["single_label"], counts["machine_labelled"]
    counts |= {"question": question.name} if len(questions) > 1 else {}
    lines = [
        len(questions) > 1 and f"Question {questions.index(question) + 1} of {len(questions)}: {question.name}",
        describe_deciders(decided) + f" People skipped {decided.skipped:,}." * bool(decided.skipped),
        describe_non_answers(counts["non_answers"]),
        model_name(model) if model else "No model yet",
        describe_finish_line(line, decided, single_label=single_label),
        line and describe_unfamiliar(line.unfamiliar),
        line and line.unchecked_files and "`queue --kind unfamiliar` draws them.",
        line and describe_weakest(line),
        line and goal and describe_goal(line, goal),
        search and f"{describe_found(search)} {describe_stopping(search, recall)}",
        check and describe_spot_check(check, single_label=single_label),
        machine and f"{'People':>8} {'Machine':>8}",
        *(
            f"{count:>8,}" + (f" {counts['machine_labels'][path]:>8,}" if machine else "") + f"  {path}"
            for path, count in counts["labels"].items()
        ),
    ]
    counts |= {"find": search.summary(recall)} if search else {}
    show(as_json, counts, _joined(lines))


def status_of(project: Project, line: FinishLine | None = None, goal: float | None = None) -> dict[str, Any]:
    check = current_spot_check(project)
    left, has_plateaued = line and goal and line.answers_left(goal), bool(line and line.has_plateaued)
    is_reached = bool(line and goal and line.reaches(goal))
    return project.status() | {
        "estimate": line and line.summary(),
        "goal": goal and {"right": goal, "answers_left": left, "plateaued": has_plateaued, "reached": is_reached},
        "spot_check": check and check.summary(),
    }


@click.command()
@click.argument("folder", metavar="PROJECT", type=PATH)
@click.option(
    "--count",
    type=click.IntRange(1, _MOST_SERVED),
    metavar="N",
    help=f"How many; {_USUAL_COUNT} unless told, or {USUAL_SIZE} for a spot check.",
)
@click.option("--kind", type=click.Choice([each.value for each in ServedKind]), default=ServedKind.USEFUL.value)
@click.option("--label", "sought", metavar="PATH", help="With --kind likely: the label whose documents come first.")
@click.option("--json", "as_json", is_flag=True, hidden=True)
def queue(folder: Path, count: int | None, kind: str, sought: str | None, as_json: bool) -> None:
    """Print the next documents to review as JSON lines, and remember how each was drawn."""
    if (kind == ServedKind.LIKELY) != (sought is not None):
        raise click.UsageError("Give --kind likely and --label together.")
    count = count or (USUAL_SIZE if kind == ServedKind.SPOT_CHECK else _USUAL_COUNT)
    with editing(folder) as project, TrainerProcess() as trainer, progress_bars() as progress:
        if kind == ServedKind.SENTIMENT:
            for check in serve_sentiment_checks(project, count, progress):
                click.echo(json_line(check))
            return
        label_id = None if sought is None else find_label(project, sought)
        served, tree = serve(project, trainer, count, kind, progress, label_id=label_id), project.tree()
        if kind == ServedKind.UNFAMILIAR and not served:
            click.echo("Note: No file is unlike the answered documents.", err=True)
        elif kind != ServedKind.SPOT_CHECK:
            _tell_of_colleagues(project, is_short=len(served) < count)
        columns = project.context_columns
        for each in served:
            line: dict[str, Any] = {"id": each.document.external_id, "text": each.document.text}
            line |= {"context": context_of(each.document.meta, columns)} if columns else {}
            line |= {"covers": covered} if (covered := project.copies.coverage(each.document).covered) > 1 else {}
            click.echo(json_line(line | {"suggested": list(map(tree.path, each.suggested))}))


def _tell_of_colleagues(project: Project, *, is_short: bool) -> None:
    if is_short and (away := len(project.handed_out.ids())):
        click.echo(f"Note: {with_colleagues(away)} Merge their answers, or run take-back.", err=True)
    elif not project.handed_out.leaves_random_sample():
        click.echo(f"Note: {NO_RANDOM_SAMPLE}", err=True)


@click.command()
@click.argument("folder", metavar="PROJECT", type=PATH)
@click.argument("file", type=PATH)
@json_flag
def answer(folder: Path, file: Path, as_json: bool) -> None:
    """Record a file's labels and sentiments, by id, as your answers to what `queue` served."""
    with editing(folder) as project:
        before = current_spot_check(project)
        counts, check, single_label = record_answers(project, file), current_spot_check(project), project.single_label
    lines = [
        f"Recorded {count_of(counts['answered'], 'answer')}.",
        "sentiments" in counts and f"Recorded {count_of(counts['sentiments'], 'sentiment')}.",
        "unread_sentiments" in counts
        and f"In {count_of(counts['unread_sentiments'], 'row')}, the sentiment names no label, and was not read.",
        "copies" in counts and f"They also cover {count_of(counts['copies'], 'further document')} with the same text.",
        counts["skipped"] and f"Skipped {count_of(counts['skipped'], 'document')}.",
        counts["blank"] and f"Left out {count_of(counts['blank'], 'row')} with no label.",
        check != before and describe_spot_check(check, single_label=single_label),
    ]
    show(as_json, counts, " ".join(each for each in lines if isinstance(each, str)))


@click.command()
@click.argument("folder", metavar="PROJECT", type=PATH)
@click.option("--all", "everything", is_flag=True, help="Give every unfinished document its best guess.")
@click.option("--share", metavar="S", help="Label only the surest documents, such as 0.8 of them.")
@click.option("--precision", metavar="P", help="Label only as many as can be proved this precise, such as 0.95.")
@click.option("--keep", is_flag=True, help="With --all or --share: leave the earlier machine labels as they are.")
@click.option("--dry-run", is_flag=True, help="Only say how many documents it would label.")
@json_flag
def autolabel(
    folder: Path, everything: bool, share: str | None, precision: str | None, keep: bool, dry_run: bool, as_json: bool
) -> None:
    """Let the model label the rest. Its labels are marked as machine labels."""
    if everything + (share is not None) + (precision is not None) != 1:
        raise click.UsageError("Give one of --all, --share and --precision.")
    if precision is not None:
        if keep:
            raise click.UsageError("--precision holds for all machine labels, so it cannot keep the earlier ones.")
        _label_at_precision(folder, _share(precision, "precision"), dry_run, as_json)
    else:
        _label_best_guesses(
            folder, 1 if share in (None, "1", "100%") else _share(share or "", "share"), keep, dry_run, as_json
        )


def _label_best_guesses(folder: Path, share: float, keep: bool, dry_run: bool, as_json: bool) -> None:
    with editing(folder) as project, TrainerProcess() as trainer, progress_bars() as progress:
        guesses = best_guesses(project, trainer, progress, share=share, only_unlabelled=keep, retrains=not dry_run)
        if not dry_run:
            guesses.apply(project, progress)
        sample = sample_for_estimate(project, scoring_if_possible(project, progress), progress)
        expected = next(iter(expected_precision(sample, [share])), None) if sample and not keep else None
        line, check, single_label = finish_line_from(project, sample), current_spot_check(project), project.single_label
        counts = project.documents.counts()
    summary = {
        "accepted": len(guesses.labels),
        "no_label_fits": len(guesses.no_label_fits),
        "nothing_to_add": len(guesses.nothing_to_add),
        "remaining": guesses.remaining,
        "threshold": None,
        "more_needed": None,
        "expected_precision": expected and round(expected.value, 4),
        "estimate": line and line.summary(),
    }
    lines = [
        guesses_summary(guesses, is_done=not dry_run),
        expected and f"Expect {with_interval(expected)} of these labels to be right.",
        describe_finish_line(line, counts, single_label=single_label),
        line and describe_unfamiliar(line.unfamiliar),
        check and check.is_void and describe_spot_check(check, single_label=single_label),
    ]
    show(as_json, summary, _joined(lines))


def _label_at_precision(folder: Path, precision: float, dry_run: bool, as_json: bool) -> None:
    with editing(folder) as project, TrainerProcess() as trainer, progress_bars() as progress:
        plan = precision_curve(project, trainer, progress, activate=not dry_run).at(precision)
        if not dry_run:
            apply_plan(project, plan, progress)
    summary = {
        "accepted": len(plan.accepted),
        "remaining": plan.remaining,
        "threshold": plan.threshold,
        "more_needed": plan.more_needed,
    }
    done = (
        f"{'Would accept' if dry_run else 'Accepted'} {count_of(len(plan.accepted), 'document')}; "
        f"{plan.remaining:,} remain."
    )
    instead = "--all gives every document its best guess instead." if plan.advice and plan.remaining else ""
    show(as_json, summary, " ".join(filter(None, [done, plan.left_out, plan.advice, instead])))


def _joined(lines: list[Any]) -> str:
    return "\n".join(each for each in lines if each and isinstance(each, str))


def _share(written: str, name: str) -> float:
    try:
        number = float(written.strip().removesuffix("%"))
    except ValueError:
        number = 0
    share = number / 100 if number >= 50 or written.strip().endswith("%") else number
    if not 0 < share < 1:
        raise RubricatorError(f"'{written}' is no {name}. Give one above 0 and below 1, such as 0.95.")
    return share

"""Commands that judge the labels and the model, and let the model finish."""

from pathlib import Path

import click

from rubricator.app.cli.terminal import PATH, editing, json_flag, progress_bars, show
from rubricator.app.wording.phrases import count_of, model_name
from rubricator.core.analysis.intervals import Estimate
from rubricator.core.errors import RubricatorError
from rubricator.core.files import refuse_wrong_ending
from rubricator.core.project import Project
from rubricator.core.trainer_process import TrainerProcess
from rubricator.core.training.versions import activate, is_kept


@click.command()
@click.argument("folder", metavar="PROJECT", type=PATH)
@click.option("--top", type=click.IntRange(0), default=100, metavar="N", help="How many at most; 100 unless told.")
@json_flag
def suspects(folder: Path, top: int, as_json: bool) -> None:
    """List decisions that are probably wrong, worst first."""
    from rubricator.core.insight.suspects import find_suspects

    with Project.open(folder) as project, TrainerProcess() as trainer, progress_bars() as progress:
        found, tree = find_suspects(project, trainer, progress)[:top], project.tree()
        concerned = [each for suspect in found for each in (suspect.document_id, suspect.twin_id) if each]
        names = {document.id: document.external_id for document in project.documents.many(concerned)}
    listed, lines = [], []
    for each in found:
        given, suggested = list(map(tree.path, each.given)), list(map(tree.path, each.suggested))
        twin = {"near_copy_of": names[each.twin_id]} if each.twin_id else {}
        listed.append(
            {"id": names[each.document_id], "given": given, "suggested": suggested, "score": round(each.score, 6)}
            | twin
        )
        lines.append(
            f"{each.score:.2f}  {names[each.document_id]}: {'; '.join(given) or 'no label'} → "
            f"{'; '.join(suggested) or 'no label'}"
        )
    show(as_json, listed, "\n".join(lines) or "No decision looks wrong.")


@click.command()
@click.argument("folder", metavar="PROJECT", type=PATH)
@click.option("--precision", "written", required=True, metavar="P", help="Such as 0.95, or 95%.")
@click.option("--dry-run", is_flag=True, help="Only say how many documents it would accept.")
@json_flag
def autolabel(folder: Path, written: str, dry_run: bool, as_json: bool) -> None:
    """Accept the suggestions that are sure enough, as machine labels."""
    from rubricator.core.insight.finishing import apply_plan, precision_curve

    precision = _precision(written)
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
    show(as_json, summary, f"{done} {plan.advice}".strip())


@click.command("models")
@click.argument("folder", metavar="PROJECT", type=PATH)
@click.option("--use", type=int, metavar="NUMBER", help="Make that version the active one.")
@click.option("--pin", type=int, metavar="NUMBER", help="Never prune that version.")
@click.option("--unpin", type=int, metavar="NUMBER")
@json_flag
def versions(folder: Path, use: int | None, pin: int | None, unpin: int | None, as_json: bool) -> None:
    """List the model's versions, newest first."""
    with Project.open(folder) as project:
        by_number = {model.number: model for model in project.models.all()}
        for number in {use, pin, unpin} - {None} - by_number.keys():
            raise RubricatorError(f"There is no model {number}. `rubricator models` lists them.")
        if use:
            activate(project, by_number[use])
        for number, pinned in ((pin, True), (unpin, False)):
            if number:
                project.models.update(by_number[number], pinned=pinned)
        active, listed, lines = project.models.active(), [], []
        for model in project.models.all():
            marks = {"active": model == active, "pinned": model.pinned, "pruned": not is_kept(project, model)}
            listed.append(model.summary() | marks | {"quality": model.quality and model.quality[0]})
            figure = [str(Estimate(*model.quality))] if model.quality else []
            lines.append(", ".join([model_name(model), *figure, *(name for name, is_so in marks.items() if is_so)]))
    show(as_json, listed, "\n".join(lines) or "There is no model yet.")


@click.command()
@click.argument("folder", metavar="PROJECT", type=PATH)
@click.argument("file", type=PATH)
@json_flag
def report(folder: Path, file: Path, as_json: bool) -> None:
    """Write the label counts, the model's quality and some examples as one HTML file."""
    from rubricator.core.insight.report import write_report
    from rubricator.core.predicting import load_predictor

    refuse_wrong_ending(file, ".html")
    with Project.open(folder) as project, progress_bars() as progress:
        model = project.models.active()
        predictor = load_predictor(project.models_folder / model.id, project.encoder, progress) if model else None
        write_report(project, file, predictor, progress)
    show(as_json, {"file": str(file)}, f"Wrote {file}.")


def _precision(written: str) -> float:
    try:
        number = float(written.strip().removesuffix("%"))
    except ValueError:
        number = 0
    share = number / 100 if number >= 50 or written.strip().endswith("%") else number
    if not 0 < share < 1:
        raise RubricatorError(f"'{written}' is no precision. Give one above 0 and below 1, such as 0.95.")
    return share

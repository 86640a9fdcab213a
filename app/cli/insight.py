"""Commands that judge the labels and the model."""

from pathlib import Path

import click

from rubricator.app.cli.terminal import PATH, json_flag, opened, progress_bars, show
from rubricator.app.wording.phrases import model_name
from rubricator.core.analysis.intervals import Estimate
from rubricator.core.inference.trainer_process import TrainerProcess
from rubricator.core.training.versions import activate, is_kept
from rubricator.core.util.errors import RubricatorError


@click.command()
@click.argument("folder", metavar="PROJECT", type=PATH)
@click.option("--top", type=click.IntRange(0), default=100, metavar="N", help="How many at most; 100 unless told.")
@json_flag
def suspects(folder: Path, top: int, as_json: bool) -> None:
    """List decisions that are probably wrong, worst first."""
    from rubricator.core.evaluation.suspects import find_suspects

    with opened(folder) as project, TrainerProcess() as trainer, progress_bars() as progress:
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


@click.command("models")
@click.argument("folder", metavar="PROJECT", type=PATH)
@click.option("--use", type=int, metavar="NUMBER", help="Make that version the active one.")
@click.option("--pin", type=int, metavar="NUMBER", help="Never prune that version.")
@click.option("--unpin", type=int, metavar="NUMBER")
@json_flag
def versions(folder: Path, use: int | None, pin: int | None, unpin: int | None, as_json: bool) -> None:
    """List the model's versions, newest first."""
    with opened(folder) as project:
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

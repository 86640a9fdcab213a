"""What the window and the commands say of an erasure."""

from rubricator.app.wording.phrases import count_of
from rubricator.core.erasure.erasing import Erasure
from rubricator.core.erasure.plan import ErasurePlan, OutOfReach
from rubricator.core.formats.headings import listed

NO_UNDO = "You cannot undo this, and no backup will bring the rows back. Importing them again will not either."
_MOST_FILES = 20


def what_goes(plan: ErasurePlan) -> list[str]:
    backups = f" and from {count_of(plan.backups, 'backup')}" if plan.backups else ""
    if not plan.rows:
        return [f"No row matches. Erasing still clears what is left of removed rows from the project{backups}."]
    their = "its" if plan.rows == 1 else "their"
    said = [f"{count_of(plan.rows, 'row')} will be erased from the project{backups}, with {their} labels and notes."]
    if plan.models:
        pinned = sum(each.pinned for each in plan.models)
        of_them = f" You had pinned {pinned:,} of those." if pinned else ""
        said.append(
            f"{count_of(len(plan.models), 'model')} may have learned from the rows, and will be deleted.{of_them}"
        )
    if plan.active_model:
        said.append(f"A new model is trained from the remaining answers.{_other_recipe(plan.active_model.recipe)}")
    return said


def what_went(erasure: Erasure) -> list[str]:
    said = [f"Erased {count_of(erasure.rows, 'row')}."]
    if erasure.damaged_backups:
        said.append(f"These backups were damaged, and are deleted: {', '.join(erasure.damaged_backups)}.")
    if erasure.lost_recipe:
        said.append(
            f"The model is deleted. If documents remain, a new one takes its place.{_other_recipe(erasure.lost_recipe)}"
        )
    return said


def what_stays(reach: OutOfReach) -> list[str]:
    """Each is a sentence, or an indented file."""
    said = []
    if reach.sources:
        said.append("Rubricator cannot reach these files, which may still hold the rows. Delete or correct them:")
        said += [f"  {name} (imported)" for name in reach.sources[:_MOST_FILES]]
        said += [f"  {each.path} ({each.kind}, {each.made_at[:10]})" for each in reach.written[-_MOST_FILES:]]
        if more := sum(max(0, len(each) - _MOST_FILES) for each in (reach.sources, reach.written)):
            said.append(f"  and {more:,} more")
        said.append(
            "The same goes for copies of the project's folder, and for the projects of colleagues with a share."
        )
    if reach.labels:
        said.append(f"The text is also in the name, description or guideline of {listed(reach.labels)}, which stays.")
    if reach.base_model:
        said.append("The model that this project started from may have learned from the rows elsewhere, and it stays.")
    return said


def _other_recipe(recipe: str) -> str:
    return (
        ""
        if recipe == "quick"
        else f" It uses the quick recipe. Train with the {recipe} recipe again to get that back."
    )

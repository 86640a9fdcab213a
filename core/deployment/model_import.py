"""Taking in a model from elsewhere, which may be a stranger's."""

from collections.abc import Iterable
from pathlib import Path

from rubricator.core.domain.labels import MAX_LABELS, LabelTree, checked_path, path_key
from rubricator.core.inference.bundle import TREE_NAME, copy_file
from rubricator.core.inference.manifest import MANIFEST_NAME, Manifest, damaged
from rubricator.core.inference.predicting import load_predictor
from rubricator.core.inference.training_record import RECORD_NAME, TrainingRecord
from rubricator.core.training.options import HEADS, RECIPES
from rubricator.core.util.errors import RubricatorError
from rubricator.core.util.progress import Progress, Step

_LARGEST_NUMBER = 2**40  # far past any real id or count, and within what the database holds


def copy_model(folder: Path, manifest: Manifest, target: Path, progress: Progress) -> None:
    """The files that it lists, once each is known to be whole and to lie inside it."""
    progress(Step("Checking the model"))
    is_known = manifest.head in list(HEADS) and manifest.recipe in RECIPES and isinstance(manifest.encoder, str)
    if not is_known or not _are_numbers([manifest.examples, *(label.id for label in manifest.labels)]):
        raise damaged(folder, MANIFEST_NAME)
    manifest.verify(folder)
    if (record := TrainingRecord.load(folder)) and record.examples != manifest.examples:
        raise damaged(folder, RECORD_NAME)
    target.mkdir(parents=True)
    for name in manifest.files:
        source = (folder / name).resolve()
        copy_file(source, target / source.relative_to(folder.resolve()), progress)


def try_out(folder: Path, origin: Path, encoder: str | None, progress: Progress) -> None:
    """`origin` is the folder that the person knows it by."""
    predictor = load_predictor(folder, encoder, progress)
    try:
        predictor.predict(["A text to try it on."])
    except Exception as error:  # a graph that does not fit its manifest fails in many ways
        raise damaged(origin, MANIFEST_NAME) from error


def check_tree(tree: LabelTree, folder: Path) -> None:
    """That a project could have made it."""
    try:
        paths = {path_key(checked_path(tree.names(label.id))) for label in tree}
    except RubricatorError as error:
        raise damaged(folder, TREE_NAME) from error
    numbers = [
        *tree.replaced_by,
        *tree.replaced_by.values(),
        *(each for label in tree for each in (label.id, label.colour)),
    ]
    if (
        not _are_numbers(numbers)
        or not all(isinstance(each, str) for label in tree for each in (label.uid, label.description))
        or not len(paths) == len({label.uid for label in tree}) == len(tree) <= MAX_LABELS
    ):
        raise damaged(folder, TREE_NAME)


def _are_numbers(values: Iterable[object]) -> bool:
    return all(isinstance(value, int) and 0 <= value < _LARGEST_NUMBER for value in values)

"""What changed from one version of the model to another, in words."""

from collections.abc import Iterator
from contextlib import suppress

from rubricator.core.domain.labels import LabelTree
from rubricator.core.formats.headings import listed
from rubricator.core.inference.bundle import public_name
from rubricator.core.inference.manifest import Manifest
from rubricator.core.inference.views import further_reading
from rubricator.core.project import Project
from rubricator.core.store.models import ModelInfo
from rubricator.core.training.model_inputs import ModelInputs
from rubricator.core.training.options import HEADS
from rubricator.core.util.errors import RubricatorError


def describe_model_changes(project: Project, before: ModelInfo, after: ModelInfo) -> str:
    """Of a model that was pruned or came from an earlier release, less is known."""
    folders = [project.models_folder / each.id for each in (before, after)]
    earlier, later = map(ModelInputs.load, folders)
    changes = list(_of_inputs(earlier, later) if earlier and later else _of_examples(before, after))
    changes += _counted(
        {
            "label added": len(set(after.label_ids).difference(before.label_ids)),
            "label removed or merged": len(set(before.label_ids).difference(after.label_ids)),
        }
    )
    if (before.head, before.recipe) != (after.head, after.recipe):
        changes.append(f"now {HEADS[after.head]} by the {after.recipe} recipe")
    with suppress(RubricatorError):
        changes += _of_manifests(*map(Manifest.load, folders))
    if not (earlier and later):
        changes.append("corrections and marked words are not recorded")
    said = "; ".join(changes) or "the same answers, labels and marked words"
    return f"{said[0].upper()}{said[1:]}."


def _of_inputs(before: ModelInputs, after: ModelInputs) -> Iterator[str]:
    yield from _counted(
        {
            "answer added": len(after.answers.keys() - before.answers.keys()),
            "answer corrected": sum(before.answers.get(each, own) != own for each, own in after.answers.items()),
            "answer removed": len(before.answers.keys() - after.answers.keys()),
        }
    )
    for is_evidence, verdict in ((True, "evidence"), (False, "no evidence")):
        if phrases := sorted({each.phrase for each in after.words - before.words if each.is_evidence is is_evidence}):
            yield f"{listed(phrases)} marked as {verdict}"
    still_marked = {(each.label_id, each.phrase) for each in after.words}
    if phrases := sorted({each.phrase for each in before.words if (each.label_id, each.phrase) not in still_marked}):
        yield f"{listed(phrases)} no longer marked"


def _of_examples(before: ModelInfo, after: ModelInfo) -> Iterator[str]:
    if more := after.examples - before.examples:
        yield f"{abs(more):,} {'more' if more > 0 else 'fewer'} example{'s' * (abs(more) > 1)}"


def _of_manifests(before: Manifest, after: Manifest) -> Iterator[str]:
    earlier = LabelTree(before.labels)
    kept = [(earlier[each.id], each) for each in after.labels if each.id in earlier]
    yield from _counted(
        {
            "label renamed or moved": sum(
                (one.name, one.parent_id) != (other.name, other.parent_id) for one, other in kept
            ),
            "description changed": sum(one.description != other.description for one, other in kept),
        }
    )
    if before.encoder != after.encoder and after.recipe != "paper":
        yield f"now on the encoder {public_name(after.encoder)}"
    read, now_read = (further_reading(each.views, each.context_columns) for each in (before, after))
    yield from (f"now also reads {each}" for each in now_read if each not in read)
    yield from (f"no longer reads {each}" for each in read if each not in now_read)


def _counted(counts: dict[str, int]) -> list[str]:
    """Each key is a noun and what happened to it."""
    return [f"{count:,} {said.replace(' ', 's ' if count > 1 else ' ', 1)}" for said, count in counts.items() if count]

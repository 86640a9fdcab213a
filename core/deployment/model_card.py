"""The page that says what an exported model is, how good it is, and how to run it. It holds no document's text."""

import re
from importlib.metadata import version

from rubricator.core.analysis.quality import headline
from rubricator.core.inference.encoder_files import GRAPH
from rubricator.core.inference.manifest import OWN_ENCODER, Manifest
from rubricator.core.inference.views import further_reading
from rubricator.core.project import Project
from rubricator.core.store.models import ModelInfo
from rubricator.core.training.base_model import inherited
from rubricator.core.training.held_out import held_out_examples
from rubricator.core.training.options import HEADS
from rubricator.core.util.progress import Progress
from rubricator.core.util.templates import render

CARD_NAME = "README.md"


def model_card(project: Project, model: ModelInfo, manifest: Manifest, progress: Progress) -> str:
    tree, counts = project.tree(), project.documents.count_by_label()
    known = tree.with_ancestors(tree.replacements(model.label_ids))
    examples = held_out_examples(project, model, progress=progress)
    sample_size = sum(example.is_random_sample for example in examples)
    measure = "Accuracy" if manifest.single_label else "Micro-F1"
    quality = (
        f"{measure}, with its 95% interval: {figure}. It was measured on {sample_size:,} "
        "held-out documents, which were drawn at random or imported with labels."
        if (figure := headline(examples, manifest.single_label))
        else "It was not measured: the project had too few answers on documents drawn at random."
    )
    if not inherited(project, model).is_complete:
        quality = "It was not measured: the model that it started from has no record of its training texts."
    rows = (
        f"| {_plain(tree.path(label.id))} | {f'{counts.get(label.id, 0):,}' if label.id in known else 'not learned'} "
        f"| {_plain(label.description)} |"
        for label in tree
    )
    variant = f" ({manifest.variant})" if manifest.variant else ""
    has_encoder = f"{OWN_ENCODER}/{GRAPH}" in manifest.files
    return render(
        "model_card.md",
        project=_plain(project.title),
        gives="one label at most" if manifest.single_label else "any number of labels",
        model=_plain(f"{HEADS[manifest.head]}, {manifest.recipe} recipe{variant}, seed {manifest.seed}"),
        encoder=_plain(manifest.encoder) if has_encoder else "none: it has its own word vectors",
        also=_plain(", ".join(further_reading(manifest.views, manifest.context_columns)) or "nothing"),
        examples=f"{manifest.examples:,} reviewed documents" if manifest.examples else "the labels' names alone",
        since=f"{model.created_at[:10]}, as model {model.number}",
        version=version("rubricator"),
        quality=quality,
        labels="\n".join(rows),
        tokens=f"{manifest.max_tokens:,}",
    )


def _plain(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&#!~$:@]|(?<=www)\.", r"\\\g<0>", " ".join(text.split()))

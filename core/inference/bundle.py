"""A model's folder made self-contained: with its encoder, and the tree that it answers in."""

import json
from dataclasses import replace
from pathlib import Path

from rubricator.core.domain.labels import Label, LabelTree
from rubricator.core.inference.encoder_files import CONFIG, GRAPH, TOKENIZER, EncoderFiles
from rubricator.core.inference.external_data import external_data
from rubricator.core.inference.manifest import GRAPH_NAME, OWN_ENCODER, Manifest, damaged, is_model
from rubricator.core.inference.predictor import Predictor
from rubricator.core.inference.views import SECOND, SECOND_FOLDER, View
from rubricator.core.util.errors import Remedy, RubricatorError
from rubricator.core.util.progress import Progress, Step, silent

TREE_NAME = "labels.json"
_PIECE = 2**22


def write_bundle(
    model_folder: Path, predictor: Predictor, tree: LabelTree, target: Path, progress: Progress = silent
) -> None:
    """It takes known files by name, and leaves the held-out scores, which name the project's documents."""
    manifest, encoder = predictor.manifest, predictor.encoder.files
    manifest.verify(model_folder, GRAPH_NAME)
    copy_encoder(encoder, target / OWN_ENCODER, progress, int8=manifest.int8)
    views = []
    for view, cache in zip(manifest.views, predictor.view_encoder.caches, strict=True):
        if view.kind == SECOND:
            copy_encoder(cache.encoder.files, target / OWN_ENCODER / SECOND_FOLDER, progress)
        views.append(View(SECOND, cache.encoder.fingerprint) if view.kind == SECOND else view)
    if not encoder.fingerprint().startswith(manifest.encoder_fingerprint):  # the same weights, converted again
        manifest = replace(manifest, encoder_fingerprint=encoder.fingerprint())
    copy_file(model_folder / GRAPH_NAME, target / GRAPH_NAME, progress)
    described = {"labels": [label.for_models() for label in tree], "heirs": list(tree.replaced_by.items())}
    (target / TREE_NAME).write_text(json.dumps(described, ensure_ascii=False, indent=1), encoding="utf-8")
    progress(Step("Checking the model"))
    replace(manifest, own_encoder=True, views=views, encoder=public_name(manifest.encoder)).sealed(target).save(target)


def public_name(encoder: str) -> str:
    """Of a folder, only its own name: its path is nobody else's business."""
    return Path(encoder).name if Path(encoder).is_absolute() else encoder


def copy_encoder(files: EncoderFiles, target: Path, progress: Progress, *, int8: bool = True) -> None:
    copies = {GRAPH: files.graph, TOKENIZER: files.tokenizer, CONFIG: files.tokenizer.with_name(CONFIG)}
    if files.graph:
        copies |= {name: files.graph.parent / name for name in external_data(files.graph)}
    if int8 and (quantised := files.int8_graph()):
        copies[quantised.name] = quantised
    for name, source in copies.items():
        if source and source.is_file():
            copy_file(source, target / name, progress)
    files.settings.save(target)


def copy_file(source: Path, target: Path, progress: Progress) -> None:
    """Piece by piece, so that gigabytes of word vectors show progress and can be cancelled."""
    target.parent.mkdir(parents=True, exist_ok=True)
    stage = "Copying the encoder" if target.parent.name in (OWN_ENCODER, SECOND_FOLDER) else f"Copying {source.name}"
    size = source.stat().st_size
    with source.open("rb") as original, target.open("wb") as copy:
        while piece := original.read(_PIECE):
            progress(Step(stage, copy.tell(), size, unit="B"))
            copy.write(piece)


def exported_manifest(folder: Path) -> Manifest:
    if not is_model(folder) or not (manifest := Manifest.load(folder)).own_encoder:
        raise RubricatorError(
            f"{folder} is not an exported model. Export one from a project first.", remedy=Remedy.EXPORT_MODEL
        )
    return manifest


def bundled_tree(folder: Path) -> LabelTree | None:
    """The project's tree on the day of the export, which may have been renamed and reshaped since training."""
    manifest = Manifest.load(folder)
    if TREE_NAME not in manifest.files:
        return None
    manifest.verify(folder)  # it has travelled, and without its int8 graph it would silently give other scores
    try:
        described = json.loads((folder / TREE_NAME).read_text(encoding="utf-8"))
        tree = LabelTree((Label(**label) for label in described["labels"]), dict(described["heirs"]))
        for gone in tree.replaced_by:
            passed = set()
            while gone in tree.replaced_by and gone not in passed:
                passed.add(gone)
                gone = tree.replaced_by[gone]
            if gone in passed:
                raise ValueError("the replacements loop")
    except (OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise damaged(folder, TREE_NAME) from error
    return tree

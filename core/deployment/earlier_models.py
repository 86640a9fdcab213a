"""A model that an earlier release trained lists rare words. They are taken out of its exported copy."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from rubricator.core.domain.rare_words import FEWEST_HOLDERS, common_among
from rubricator.core.inference.held_out_scores import HeldOutScores
from rubricator.core.inference.manifest import GRAPH_NAME, Manifest, own_encoder_files
from rubricator.core.inference.splitter import Splitter
from rubricator.core.project import Project
from rubricator.core.redaction.rare_words import counted_texts
from rubricator.core.store.models import ModelInfo
from rubricator.core.util.progress import Progress


def lists_rare_words(project: Project, model: ModelInfo) -> bool:
    """Of this project's documents, which a base model has never seen."""
    held_out = HeldOutScores.load(project.models_folder / model.id)
    return not model.is_base(project.models_folder) and (held_out is None or held_out.fewest_holders < FEWEST_HOLDERS)


def remove_rare_words(project: Project, exported: Path, progress: Progress) -> None:
    files, manifest = own_encoder_files(exported), Manifest.load(exported)
    splitter = Splitter(files.tokenizer)
    is_common = np.zeros(splitter.vocabulary_size, bool)
    common = common_among((one, splitter.token_ids([one])[0]) for one in counted_texts(project, progress))
    is_common[list(common)] = True
    if files.graph:
        _unlist_tokens(exported / GRAPH_NAME, is_common)
    else:
        _rename_words(files.tokenizer, is_common)
        manifest = replace(manifest, encoder_fingerprint=files.fingerprint())
    manifest.sealed(exported).save(exported)


def _unlist_tokens(graph: Path, is_common: NDArray[np.bool_]) -> None:
    """The others become tokens that no document had. A base model's part of the graph is another project's."""
    import onnx
    from onnx import numpy_helper

    model = onnx.load(graph)
    for tensor in model.graph.initializer:
        if tensor.name.startswith("head.") and tensor.name.endswith(("reader.rarity", "bag.row_of")):
            values = numpy_helper.to_array(tensor).copy()
            values[~is_common] = values.max() if tensor.name.endswith("rarity") else 0
            tensor.CopyFrom(numpy_helper.from_array(values, tensor.name))
    onnx.save(model, graph)


def _rename_words(tokenizer: Path, is_common: NDArray[np.bool_]) -> None:
    """Of a `paper` model's own vocabulary. The first word is the unknown one, and no word of a text has a space."""
    described = json.loads(tokenizer.read_bytes())
    numbers = described["model"]["vocab"].items()
    described["model"]["vocab"] = {word if is_common[at] or not at else f"unused {at}": at for word, at in numbers}
    tokenizer.write_text(json.dumps(described, ensure_ascii=False), encoding="utf-8")

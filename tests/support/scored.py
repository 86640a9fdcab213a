"""A project whose model's scores are chosen by the test, so that the right estimates can be worked out by hand."""

import random

import numpy as np
from corpus import PATHS, add, ids_of

from rubricator.core.inference.decoding import Decoder
from rubricator.core.inference.manifest import Manifest
from rubricator.core.training.retrain import retrain

LEAVES = list(PATHS.values())


def score_all(project, trainer, rows, confidence, accuracy, suggested=None):
    """Imports unlabelled rows. Returns each one's true label, which the suggestion matches at that rate."""
    if rows:
        add(project, rows)
    model, chance = retrain(project, trainer, encode_corpus=False), random.Random(0)
    manifest = Manifest.load(project.models_folder / model.id)
    decoder, leaves = Decoder(manifest), [min(ids_of(project, each)) for each in LEAVES]
    truth, suggestions = {}, {}
    for each in project.documents.ids():
        said = leaves[LEAVES.index(suggested[each]) if suggested else each % len(leaves)]
        truth[each] = said if chance.random() < accuracy else chance.choice([one for one in leaves if one != said])
        scores = [confidence if output == said else (1 - confidence) / (len(leaves) - 1) for output in manifest.outputs]
        suggestions[each] = decoder.suggestion(np.array(scores, np.float32))
    project.models.save_suggestions(model, suggestions)
    return truth


def answer(project, truth, document_ids, *, at_random):
    for each, said in project.models.suggestions(list(document_ids)).items():
        project.review(each, frozenset([truth[each]]), said.as_shown(said.labels), drawn_at_random=at_random)

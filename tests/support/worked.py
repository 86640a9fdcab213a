"""Small texts and plain NumPy, for working a model's equations by hand."""

import numpy as np
import torch

from rubricator.core.inference.tokens import EncodedText, TokenBatch

WIDTH = 6


def text(ids, words, seed=0):
    """`words` numbers each token's word from 1, with 0 for a token in none."""
    spans = np.array([(word - 1, word) if word else (0, 0) for word in words], np.int32)
    states = np.random.default_rng(seed).normal(size=(len(ids), WIDTH)).astype(np.float32)
    return EncodedText.pack(np.array(ids), spans, states)


TEXT = text([1, 5, 3, 5, 4, 2], [0, 1, 2, 2, 0, 3])
LONGER = text([1, *[7, 8] * 6], range(13), seed=1)


def run(head, *texts):
    with torch.no_grad():
        return [output.numpy() for output in head(*map(torch.from_numpy, TokenBatch.pad(texts)))]


def unit(vector):
    return vector / np.linalg.norm(vector)


def softmax(values):
    exponentials = np.exp(np.array(values) - max(values))
    return exponentials / exponentials.sum()


def weights_of(head):
    return {name: value.double().numpy() for name, value in head.state_dict().items()}

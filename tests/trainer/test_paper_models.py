"""The published models against their equations, worked in NumPy with an LSTM written out by hand."""

import numpy as np
import pytest
import torch
from worked import LONGER, TEXT, run, softmax, unit, weights_of

from rubricator.trainer.paper.glen import PaperGlen
from rubricator.trainer.paper.layers import WordVectors
from rubricator.trainer.paper.lguided import Contextual, PaperLguided

CATEGORY = [1, 0, 1]


def make(name, variant=None):
    torch.manual_seed(0)
    vectors = WordVectors(torch.randn(9, 6))
    model = PaperGlen(vectors, CATEGORY, variant) if name == "glen" else PaperLguided(Contextual(vectors), 3, variant)
    if name == "glen" and variant is None:
        model.text_rnn.gate.data.normal_()
        model.label_rnn.gate.data.normal_()
    return model.eval()


def sigmoid(value):
    return 1 / (1 + np.exp(-value))


def lstm(w, name, words):
    hidden = cell = np.zeros(w[f"{name}.weight_hh_l0"].shape[1])
    for word in words:
        gates = w[f"{name}.weight_ih_l0"] @ word + w[f"{name}.weight_hh_l0"] @ hidden
        enter, forget, new, leave = np.split(gates + w[f"{name}.bias_ih_l0"] + w[f"{name}.bias_hh_l0"], 4)
        cell = sigmoid(forget) * cell + sigmoid(enter) * np.tanh(new)
        hidden = sigmoid(leave) * np.tanh(cell)
        yield hidden


def bilstm(w, name, words):
    return np.hstack([list(lstm(w, f"{name}.forwards", words)), list(lstm(w, f"{name}.backwards", words[::-1]))[::-1]])


def linear(w, name, vector):
    return w[f"{name}.weight"] @ vector + w[f"{name}.bias"]


def test_glen_follows_equations_1_to_15():
    model = make("glen")
    w, (logits, attention) = weights_of(model), run(model, TEXT)
    words = w["words.weight"][TEXT.ids]
    pooled = []
    for number, size in enumerate((2, 3, 4, 5)):
        filters, bias = w[f"cnn.filters.{number}.weight"], w[f"cnn.filters.{number}.bias"]
        maps = [(filters * words[i : i + size].T).sum((1, 2)) + bias for i in range(len(words) - size + 1)]  # (4)
        pooled.append(np.max(maps, axis=0))
    h_c = linear(w, "cnn.project", np.concatenate(pooled))
    for label, category in enumerate(CATEGORY):

        def encode(name, sequence, category=category):
            alpha = sigmoid(w[f"{name}.gate"][category])
            shared, local = bilstm(w, f"{name}.shared", sequence), bilstm(w, f"{name}.local.{category}", sequence)
            return alpha * shared + (1 - alpha) * local  # (2, 5, 6)

        h_l = encode("label_rnn", w["label_words.weight"][[0, 2 + category, 1, 4 + label, 0]])  # (1)
        c_l = softmax([linear(w, "self_attention", h)[0] for h in h_l]) @ h_l  # (7, 8, 9)
        h_s = encode("text_rnn", words)
        p_t = softmax(h_s @ c_l)  # (10, 11)
        y_t = linear(w, "readout", p_t @ h_s)[0]  # (12, 13)
        np.testing.assert_allclose(attention[0, label], p_t, atol=1e-5)
        assert logits[0, label] == pytest.approx(y_t + 0.5 * c_l @ h_c, abs=1e-5)  # (14, 15)


def test_lguided_follows_equations_1_to_9():
    model = make("lguided")
    w, (logits, attention) = weights_of(model), run(model, TEXT)
    encoded = bilstm(w, "contextual.lstm", w["contextual.words.weight"][TEXT.ids])  # (1, 2)
    assert w["label_matrices"].shape == (1, 3, 5, 300)
    weights = [
        softmax([max(unit(e) @ unit(c) for c in matrix) for e in encoded]) for matrix in w["label_matrices"][0]
    ]  # (5, 6)
    compressed = np.maximum(0, linear(w, "compress", np.concatenate([each @ encoded for each in weights])))  # (4, 7, 8)
    assert len(compressed) == 30
    np.testing.assert_allclose(attention[0], weights, atol=1e-5)
    np.testing.assert_allclose(logits[0], linear(w, "classify", compressed), atol=1e-5)  # (9)


@pytest.mark.parametrize(
    ("name", "variant"),
    [("glen", None), ("glen", "no-text-rnn"), ("lguided", None), ("lguided", "no-label-layer")],
)
def test_padding_changes_no_result(name, variant):
    model = make(name, variant)
    for short in (TEXT, type(TEXT)(TEXT.rows[:2])):
        np.testing.assert_allclose(run(model, LONGER, short)[0][1], run(model, short)[0][0], atol=1e-5)

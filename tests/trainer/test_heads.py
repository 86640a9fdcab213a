"""Each head against its paper's equations, worked in NumPy one token and one label at a time."""

from collections import Counter

import numpy as np
import pytest
import torch
from worked import LONGER, TEXT, WIDTH, run, softmax, text, unit, weights_of

from rubricator.core.inference.tokens import TokenBatch
from rubricator.core.util.errors import RubricatorError
from rubricator.trainer.calibration import CalibratedHead, Calibration
from rubricator.trainer.export import check_export, export_head
from rubricator.trainer.glen import Glen
from rubricator.trainer.head import Head
from rubricator.trainer.layers import ATTENDED_LENGTH, CONTEXT_SHARE, TEMPERATURE, CorpusStatistics, TokenReader
from rubricator.trainer.lguided import LguidedLearn
from rubricator.trainer.linear import LinearWeights
from rubricator.trainer.smoothing import SHARE, SHARPNESS, SmoothedCorpus, Smoother
from rubricator.trainer.statements import Statements
from rubricator.trainer.targets import Targets

VOCABULARY, LABELS = 9, 3
BAG_TOKENS = [2, 5, 7]
FILLER = 3
ATTENTION_WEIGHT = 0.7


def make_head(name):
    """With every parameter random, so that no term can hide behind a zero."""
    torch.manual_seed(0)
    corpus = CorpusStatistics(
        0.2 * torch.randn(WIDTH), torch.rand(VOCABULARY) + 0.5, torch.where(torch.arange(VOCABULARY) == FILLER, 1, 99)
    )
    start, around = torch.randn(LABELS, WIDTH), 0.1 * torch.randn(3, 5, WIDTH)
    linear = LinearWeights(
        start, start, torch.randn(LABELS), torch.zeros(0, LABELS), torch.randn(3, LABELS), torch.tensor(BAG_TOKENS)
    )
    statements = Statements(torch.randn(LABELS, 4, WIDTH), torch.randn(LABELS, 4), torch.tensor([0, 1, 0]))
    attention = Glen(statements, start, 0.0) if name == "glen" else LguidedLearn(start, 0.0)
    head = Head(TokenReader(corpus), Smoother(SmoothedCorpus(*around)), None, linear, attention, ATTENTION_WEIGHT)
    with torch.no_grad():
        for parameter in head.parameters():
            parameter.normal_(std=0.5)
    return head


def worked_reading(w):
    """What the quick recipe puts in place of the papers' word encoders, and its linear score."""
    states, rarity = TEXT.states.astype(float), w["reader.rarity"]
    mean = states.mean(0)
    offset = mean - np.linalg.norm(mean) * w["reader.centre"]
    values, keys = [state - mean + CONTEXT_SHARE * offset for state in states], [unit(state - mean) for state in states]
    content = TEXT.is_word & (TEXT.ids != FILLER)
    prior = np.where(content, np.log(rarity[TEXT.ids] / np.sqrt([1, 1, 2, 2, 1, 1])), -np.inf)
    tf_idf = np.zeros(VOCABULARY)
    for token, count in Counter(TEXT.ids[TEXT.is_word]).items():
        tf_idf[token] = (1 + np.log(count)) * (1 + rarity[token])
    summary = unit(offset)
    around = softmax(SHARPNESS * summary @ w["smoother.keys"]) @ w["smoother.values"]
    from_text = w["plain"] @ summary + w["smoothed"] @ unit((1 - SHARE) * summary + SHARE * around)
    return values, keys, prior, summary, from_text + unit(tf_idf)[BAG_TOKENS] @ w["bag.weights"][1:] + w["bias"]


def test_glen_follows_equations_5_to_15():
    head = make_head("glen")
    w, (logits, attention) = weights_of(head.attention), run(head, TEXT)
    values, keys, prior, h_c, linear = worked_reading(weights_of(head))
    for label, category in enumerate([0, 1, 0]):

        def h_s(h_g, category=category):
            h_a = h_g + w["local_up"][category].T @ (w["local_down"][category] @ h_g)  # (5)
            alpha = 1 / (1 + np.exp(-w["gate"][category]))
            return alpha * h_g + (1 - alpha) * h_a  # (6)

        h_l = [h_s(state) for state in w["statement_states"][label]]
        a_l = [w["self_attention"] @ h + b for h, b in zip(h_l, w["statement_focus"][label], strict=True)]  # (7)
        c_l = sum(p * h for p, h in zip(softmax(a_l), h_l, strict=True)) + w["label_offset"][label]  # (8, 9)
        a_t = [TEMPERATURE * h_s(key) @ unit(c_l) + bias for key, bias in zip(keys, prior, strict=True)]  # (10)
        p_t = softmax(a_t)  # (11)
        q_t = ATTENDED_LENGTH * unit(sum(p * h_s(value) for p, value in zip(p_t, values, strict=True)))  # (12)
        y_t = w["readout"][label] @ q_t + w["bias"][label]  # (13)
        y_c = c_l @ h_c  # (14)
        np.testing.assert_allclose(attention[0, label], p_t, atol=1e-5)
        assert logits[0, label] == pytest.approx(ATTENTION_WEIGHT * (y_t + 0.5 * y_c) + linear[label], abs=1e-4)  # (15)


def test_lguided_follows_equations_4_to_9():
    head = make_head("lguided")
    w, (logits, attention) = weights_of(head.attention), run(head, TEXT)
    values, keys, prior, _, linear = worked_reading(weights_of(head))
    label_wise, compress = [], np.zeros((10 * LABELS, WIDTH * LABELS))
    for label, matrix in enumerate(w["label_matrix"]):
        assert len(matrix) == 5
        largest = [max(key @ unit(vector) for vector in matrix) for key in keys]  # (5)
        weights = softmax([TEMPERATURE * cosine + bias for cosine, bias in zip(largest, prior, strict=True)])  # (6)
        np.testing.assert_allclose(attention[0, label], weights, atol=1e-5)
        label_wise.append(ATTENDED_LENGTH * unit(weights @ np.array(values)))  # (4)
        compress[10 * label : 10 * (label + 1), WIDTH * label : WIDTH * (label + 1)] = w["compress"][label].T
    compressed = np.maximum(0, compress @ np.concatenate(label_wise))  # (7, 8)
    classified = compressed @ w["classify"] / LABELS + w["bias"]  # (9)
    read_out = (w["readout"] * label_wise).sum(1)
    np.testing.assert_allclose(logits[0], ATTENTION_WEIGHT * (classified + read_out) + linear, atol=1e-4)


@pytest.mark.parametrize("name", ["glen", "lguided"])
def test_the_tokens_own_terms_add_up_to_what_tf_idf_gives_and_no_words_leave_the_biases(name):
    head, inputs = make_head(name), [torch.from_numpy(each) for each in TokenBatch.pad([TEXT])]
    torch.testing.assert_close(
        head.details(*inputs)["blank_logits"][0], head.bias + ATTENTION_WEIGHT * head.attention.bias
    )
    head.attention_weight = 0
    terms, logits = head.details(*inputs)["token_terms"], head(*inputs)[0]
    head.bag.weights.zero_()
    torch.testing.assert_close(terms.sum(-1), logits - head(*inputs)[0])


@pytest.mark.parametrize("name", ["glen", "lguided"])
@pytest.mark.parametrize("short", [TEXT, text([1, 4], [0, 0])], ids=["words", "no words"])
def test_padding_changes_no_result(name, short):
    head = make_head(name)
    (logits, attention), (padded_logits, padded_attention) = run(head, short), run(head, LONGER, short)
    np.testing.assert_allclose(padded_logits[1], logits[0], atol=1e-5)
    np.testing.assert_allclose(padded_attention[1, :, : len(short)], attention[0], atol=1e-5)
    assert not padded_attention[1, :, len(short) :].any()


@pytest.mark.parametrize("name", ["glen", "lguided"])
def test_the_export_check_passes_a_true_copy_and_fails_a_false_one(name, tmp_path):
    head = CalibratedHead(make_head(name), Calibration(single_label=False, at_least_one=False))
    export_head(head, [TEXT, TEXT], tmp_path / "head.onnx")
    check_export(head, [LONGER, TEXT, TEXT], tmp_path / "head.onnx")
    with torch.no_grad():
        head.head.bias += 0.05
    with pytest.raises(RubricatorError, match="differs"):
        check_export(head, [TEXT], tmp_path / "head.onnx")


@pytest.mark.parametrize(
    ("single_label", "expected"), [(False, -np.log(3 / 4) - np.log(1 / 2)), (True, -np.log(3 / (3 + 1)))]
)
def test_the_loss_masks_unknown_decisions(single_label, expected):
    logits = torch.tensor([[np.log(3), 0.0, 5.0]], requires_grad=True)
    loss = Targets(torch.tensor([[1.0, 0, 0]]), torch.tensor([[True, True, False]]), single_label).loss(logits)
    loss.backward()
    assert loss.item() == pytest.approx(expected)
    assert logits.grad[0, 2] == 0


def test_a_partial_answer_ranks_its_label_above_the_unknown_ones_without_calling_them_a_no():
    yes, known = torch.tensor([[1.0, 0, 0]]), torch.tensor([[True, False, False]])
    targets = Targets(yes, known, single_label=False, rivals=torch.ones_like(known))
    assert targets.loss(torch.tensor([[3.0, 0, 0]])) < targets.loss(torch.tensor([[3.0, 3, 3]]))
    assert targets.loss(torch.tensor([[12.0, 4, 4]])) < 0.01

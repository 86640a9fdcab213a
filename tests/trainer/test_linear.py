"""The linear part of a head: smoothing, its fits, and how held-out answers blend them."""

import pytest
import torch
from torch.nn.functional import normalize

from rubricator.trainer import linear_fit
from rubricator.trainer.blending import PLAIN, SMOOTHED, Blend, fit_blend
from rubricator.trainer.calibration import prior_calibration
from rubricator.trainer.features import Features
from rubricator.trainer.linear_fit import Hyperparameters, LinearProblem
from rubricator.trainer.smoothing import Smoother, smooth_corpus
from rubricator.trainer.targets import Targets

CLASSES = 4


def clusters(count):
    torch.manual_seed(0)
    centres, classes = normalize(torch.randn(CLASSES, 32), dim=-1), torch.arange(count) % CLASSES
    return centres, classes, normalize(centres[classes] + 0.2 * torch.randn(count, 32), dim=-1)


def targets_of(classes):
    yes = torch.eye(CLASSES)[classes]
    return Targets(yes, torch.ones_like(yes).bool(), single_label=True)


def test_near_copies_of_one_document_give_no_neighbourhood():
    noise = torch.randn(200, 64, generator=torch.Generator().manual_seed(0))
    noise[1:6] = noise[0] + 0.1 * noise[1:6]
    documents = torch.nn.functional.normalize(noise, dim=-1)
    keys = smooth_corpus(documents, 2).keys
    assert len(keys) > 40 and (keys @ documents.T).max() < 0.97


def test_smoothing_moves_a_new_text_towards_its_class_and_keeps_no_document():
    centres, classes, vectors = clusters(500)
    corpus = smooth_corpus(vectors[:400], CLASSES)
    new, own = vectors[400:], centres[classes[400:]]
    assert (Smoother(corpus)(new) * own).sum(1).mean() > (new * own).sum(1).mean() + 0.1
    assert (torch.cat([corpus.keys, normalize(corpus.values, dim=-1)]) @ vectors.T).max() < 0.95
    assert torch.equal(Smoother(smooth_corpus(vectors[:40], CLASSES))(new), new)


@pytest.mark.parametrize("hinge", [False, True])
def test_a_weight_for_each_example_gives_the_fit_that_a_weight_for_each_feature_does(monkeypatch, hinge):
    centres, classes, vectors = clusters(60)
    tf_idf = normalize(torch.rand(60, 30) * (torch.rand(60, 30) < 0.2), dim=-1).to_sparse()
    features = Features(vectors, vectors, torch.zeros(60, 0), tf_idf)
    problem = LinearProblem(centres.roll(1, 0), features, targets_of(classes), None, torch.device("cpu"))
    monkeypatch.setattr(linear_fit, "ITERATIONS", 300)
    monkeypatch.setattr(linear_fit, "_SETTLED", 1e-7)
    dual = problem.fit(Hyperparameters(False, hinge, 5, 5), lambda _: None).logits(features)
    monkeypatch.setattr(linear_fit, "_MOST_FOR_THE_DUAL", 0)
    torch.testing.assert_close(
        dual, problem.fit(Hyperparameters(False, hinge, 5, 5), lambda _: None).logits(features), atol=0.1, rtol=0
    )
    assert torch.equal(dual.argmax(1), classes)


def test_held_out_answers_drop_a_fit_that_does_harm_and_few_of_them_change_little():
    _, classes, _ = clusters(400)
    right = 2 * torch.eye(CLASSES)[classes]
    logits = torch.stack([3 * torch.randn(400, CLASSES), right + torch.randn(400, CLASSES), 0 * right], dim=-1)
    prior = Blend({SMOOTHED: 0.5, PLAIN: 0.5}, 0.2)
    rule = prior_calibration(targets_of(classes))
    assert list(fit_blend(prior, rule, logits, targets_of(classes)).linear) == [PLAIN]
    assert list(fit_blend(prior, rule, logits[:1], targets_of(classes[:1])).linear) == [SMOOTHED, PLAIN]

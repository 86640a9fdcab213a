import random
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from corpus import PATHS, add, contents, ids_of, messages

from rubricator.core.analysis import quality
from rubricator.core.analysis.intervals import f1, share
from rubricator.core.analysis.metrics import Outcomes
from rubricator.core.analysis.precision_threshold import ThresholdSample, like_the_rest
from rubricator.core.analysis.projection import inside
from rubricator.core.analysis.quality import HeldOutExample
from rubricator.core.domain.suggestion import Suggestion
from rubricator.core.estimation.autolabel_precision import apply_plan, precision_curve
from rubricator.core.evaluation.assessment import assess
from rubricator.core.evaluation.suspects import find_suspects
from rubricator.core.inference.predicting import load_predictor
from rubricator.core.report.writing import propose_report, write_report
from rubricator.core.results.methods import describe_methods
from rubricator.core.training.held_out import held_out_examples
from rubricator.core.training.options import TrainOptions
from rubricator.core.training.retrain import retrain
from rubricator.core.training.snapshot import snapshot
from rubricator.core.training.versions import activate, is_kept
from rubricator.core.util.errors import RubricatorError


def predictor_of(project):
    return load_predictor(project.models_folder / project.models.active().id)


def test_intervals_match_worked_figures():
    assert list(vars(share(8, 10)).values()) == pytest.approx([0.8, 0.4902, 0.9433], abs=1e-4)
    alone = f1([1] * 8 + [0] * 2, [0] * 8 + [1] * 2)
    assert list(vars(alone).values()) == pytest.approx([2 * 8 / (2 * 8 + 2), 0.6579, 0.9708], abs=1e-4)
    in_pairs = f1([2] * 4 + [0], [0] * 4 + [2])
    assert in_pairs.value == pytest.approx(alone.value) and in_pairs.low < alone.low - 0.1


def test_figures_by_label_and_branch_leave_out_unknown_decisions(project):
    tree = project.tree()
    billing, refund, invoice, praise = (
        min(ids_of(project, path)) for path in ("Billing", "Billing/Refund", "Billing/Invoice", "Praise")
    )

    def example(number, given, suggested, unknown=()):
        return HeldOutExample(
            number,
            frozenset(given),
            frozenset(unknown),
            Suggestion("", dict.fromkeys(suggested, 0.9), tuple(suggested)),
        )

    examples = [
        example(1, [refund], [refund]),
        example(2, [refund], [invoice]),
        example(3, [invoice], [invoice, praise], [praise]),
    ]
    by_label = quality.by_label(examples, tree)
    assert [by_label[each] for each in (billing, refund, praise)] == [
        Outcomes(hits=Counter([1, 2, 3])),
        Outcomes(hits=Counter([1]), missed=Counter([2])),
        Outcomes(),
    ]
    leaves = {label.id for label in tree if tree.is_leaf(label.id)}
    assert quality.confusions(examples) == [(refund, invoice, [2])]
    assert quality.tally_of(examples).metrics(leaves)["hamming_loss"] == 2 / 14
    assert by_label[refund].recall is None and quality.headline(examples, single_label=False) is None


def test_a_promised_precision_holds_in_nineteen_draws_of_twenty():
    chance, kept = np.random.default_rng(0), []
    for _ in range(100):
        confidences, rest = (chance.uniform(0.4, 1, 1500) for _ in range(2))  # a model as sure as it says
        threshold = ThresholdSample(confidences, chance.random(1500) < confidences, rest).threshold(0.9)
        kept += [(chance.random(1500) < rest)[rest >= threshold].mean() >= 0.9] if threshold else []
    assert len(kept) > 70 and np.mean(kept) >= 0.95
    thin, poor = (
        ThresholdSample(np.linspace(0.9, 1, 40), np.ones(40, bool), np.linspace(0.9, 1, 4000)),
        ThresholdSample(np.linspace(0, 1, 400), np.arange(400) % 2 == 0, np.linspace(0, 1, 4000)),
    )
    assert (thin.threshold(0.95), thin.more_needed(0.95), poor.more_needed(0.95)) == (None, 50, None)


def test_scores_that_say_nothing_seldom_prove_a_precision_that_is_not_there():
    chance = np.random.default_rng(0)
    proved = [
        ThresholdSample(chance.uniform(0.9, 1, 600), chance.random(600) < 0.89, chance.uniform(0.9, 1, 5000)).threshold(
            0.9
        )
        for _ in range(200)
    ]
    assert sum(each is not None for each in proved) <= 6


def test_a_lasso():
    points = np.array([[0.2, 0.2], [0.9, 0.9], [2, 0.1]], np.float32)
    assert inside(points, np.array([[0, 0], [1, 0], [0, 1.0]])).tolist() == [True, False, False]


def test_the_headline_needs_random_documents_and_no_figure_comes_from_fitted_ones(project, trainer):
    rows, chance = messages(120), random.Random(0)
    add(project, [{"text": row["text"]} for row in rows])
    for document_id in range(1, 101):  # labels that only a model which had seen them could know
        project.review(
            document_id, ids_of(project, chance.choice(list(PATHS.values()))), drawn_at_random=document_id <= 20
        )
    model = retrain(project, trainer)
    found = assess(project, model)
    assert (found.headline, found.sample_size, model.quality) == (None, 20, None) and "too few" in found.verdict
    assert found.overall.f1.value < 0.45
    for document_id in range(101, 116):
        project.review(document_id, ids_of(project, "Praise"), drawn_at_random=True)
    project.bulk.add_label(range(116, 121), min(ids_of(project, "Praise")))
    found = assess(project, model, predictor_of(project))
    assert (found.sample_size, found.documents) == (35, 115) and found.headline


def test_suspects_and_then_letting_the_model_finish(new_project, trainer):
    project, rows = new_project(single_label=True), messages(150)
    for place, wrong in {0: "Praise", 7: "Praise", 11: "Shipping/Delay", 14: "Billing/Refund"}.items():
        rows[place]["labels"] = [wrong]
    add(project, [*rows, {"text": rows[3]["text"], "label": "Billing/Invoice"}, *messages(40, seed=1, labelled=False)])
    found = find_suspects(project, trainer)
    assert {each.document_id: each.twin_id for each in found} == {1: None, 8: None, 12: None, 15: None, 151: 4}
    assert project.models.active() is None

    curve = precision_curve(project, trainer)
    assert len(project.models.all()) == 1  # the same cross-validation serves both
    assert not curve.at(0.999).accepted and curve.at(0.999).advice
    before, plan = contents(project), curve.at(0.8)  # with four wrong answers in 150, rounding decides on 0.9
    apply_plan(project, plan)
    truth = [ids_of(project, *row["labels"]) for row in messages(40, seed=1)]
    accepted = {each.id: each.machine_labels for each in project.documents if each.machine_labels}
    assert len(accepted) > 30 and all(labels == truth[each - 152] for each, labels in accepted.items())
    assert len(snapshot(project, TrainOptions()).examples) == 151
    assert project.documents.count_open_beyond([]) == plan.remaining == 40 - len(accepted)
    assert [each.examples for each in assess(project, curve.model).curve] == [19, 38, 75, 151]
    project.journal.undo()
    assert contents(project) == before

    project.review(1, ids_of(project, "Praise"), checked=True)
    assert {each.document_id for each in find_suspects(project, trainer)} == {8, 12, 15, 151}
    assert next(
        example for example in held_out_examples(project, curve.model) if example.document_id == 1
    ).is_random_sample


def test_quality_its_curve_and_the_methods_give_one_figure_and_cross_validating_keeps_the_curve(project, trainer):
    rows, chance = messages(130), random.Random(0)
    add(project, [{"text": row["text"]} for row in rows])
    for number, row in enumerate(rows[:120], 1):
        said = row["labels"] if chance.random() < 0.8 else [chance.choice(list(PATHS.values()))]
        project.review(number, ids_of(project, *said), drawn_at_random=number % 3 == 0)
        if number in (100, 120):
            retrain(project, trainer)
    for model in (project.models.active(), precision_curve(project, trainer).model):
        found = assess(project, model)
        assert len(found.curve) > 1 and found.curve[-1].score == found.headline != found.overall.f1
        assert f"micro-F1 is {found.headline}" in describe_methods(project, found, None)
        of_fits = quality.headline([replace(example, unlearned=0) for example in found.examples], single_label=False)
        assert found.headline.high > of_fits.high and found.headline.value == of_fits.value


def test_a_clearly_worse_model_is_kept_but_not_activated_and_old_ones_are_pruned(project, trainer, monkeypatch):
    monkeypatch.setattr("rubricator.core.training.versions.VERSIONS_KEPT", 1)
    add(project, messages(350))
    good = retrain(project, trainer)
    worse = retrain(project, trainer, TrainOptions(recipe="paper", epochs=1, variant="no-text-rnn"))
    assert project.models.active() == good and is_kept(project, good) and worse.quality[0] < 0.5 < good.quality[0]
    activate(project, worse)
    retrain(project, trainer)
    assert [is_kept(project, each) for each in project.models.all()] == [True, True, False]  # a long run starts pinned
    with pytest.raises(RubricatorError, match="pruned"):
        activate(project, good)


def test_the_report_escapes_everything_of_the_users(project, trainer, tmp_path):
    add(project, [{"id": "<u>", "text": "<script>refund</script> $body", "label": "<i &"}, *messages(40)])
    retrain(project, trainer)
    write_report(propose_report(project), tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert not any(tag in page for tag in ("<script", "<u>", "<i ", "http:", "https:"))
    assert all(part in page for part in ("&lt;i &amp;", "F1 is "))


def test_the_promise_allows_for_the_sure_documents_being_gone():
    chance = np.random.default_rng(0)
    confidences, rest = (chance.uniform(0.4, 1, 2000) for _ in range(2))
    assert like_the_rest(confidences, rest).all() and like_the_rest(confidences, rest[rest > 0.6]).all()
    assert confidences[like_the_rest(confidences, rest[rest < 0.85])].max() < 0.9


def test_no_evidence_is_lost_to_bulk_corrections_or_copies_and_none_is_assumed(new_project, trainer):
    project = new_project(single_label=True)
    copies = [
        {"text": f"refund money {number}", "label": label} for number in range(20) for label in ("Praise", "Billing")
    ]
    add(project, [{"text": "zebra"}, {"text": "late"}, *messages(150), *copies])
    project.review(2, ids_of(project, "Praise"), drawn_at_random=True)
    project.bulk.add_label([2], min(ids_of(project, "Shipping/Delay")), replace_other=True)
    zebra = project.add_label("Zebra").id
    curve = precision_curve(project, trainer)
    examples = held_out_examples(project, curve.model)
    assert (len(examples), examples[0].document_id, examples[0].is_random_sample) == (171, 2, True)
    assert project.models.suggestions([1])[1].labels == (zebra,) and not curve.at(0.6).accepted

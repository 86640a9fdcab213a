import re

import numpy as np
import pytest
from corpus import add, ids_of
from crossed import machine_says

from rubricator.core.domain.sentiment import SENTIMENTS, Sentiment
from rubricator.core.estimation.grouping import Breakdown
from rubricator.core.report.writing import propose_report, write_report
from rubricator.core.results.counts import LabelledBy
from rubricator.core.results.sentiments import count_by_sentiment, describe_sentiments, net_table, sentiment_records

POSITIVE, NEGATIVE, NEUTRAL, MIXED = SENTIMENTS
NET = ("net", "net_low", "net_high")


def cells(project, *keys, by=None):
    found = sentiment_records(count_by_sentiment(project, by and Breakdown(by)))
    return {(each["by"], each["label"], each["group"]): tuple(map(each.get, keys)) for each in found}


def give(project, document_id, path, sentiment, *, at_random=False):
    (label,) = ids_of(project, path)
    project.sentiments.give(document_id, {label: sentiment}, drawn_at_random=[label] * at_random)


def test_peoples_sentiments_are_exact_and_praise_beside_blame_is_mixed_in_the_parent(project):
    add(project, [{"text": text, "labels": ["Billing/Refund", "Billing/Invoice"]} for text in "ab"])
    for each, invoice in ((1, NEGATIVE), (2, NEUTRAL)):
        give(project, each, "Billing/Refund", POSITIVE)
        give(project, each, "Billing/Invoice", invoice)
    found = cells(project, "people", "machine", "estimate", "low", "high", *NET)
    assert found[None, "Billing/Refund", POSITIVE] == (2, 0, 2, 2, 2, 1, 1, 1)
    assert found[None, "Billing", MIXED] == found[None, "Billing", POSITIVE] == (1, 0, 1, 1, 1, 0.5, 0.5, 0.5)
    assert found[None, "Praise", NEUTRAL] == (0, 0, 0, 0, 0, None, None, None)


def test_a_label_with_no_sentiment_is_unknown_and_not_neutral(project, as_json, command):
    add(project, [{"text": f"text {at}", "labels": ["Praise"]} for at in range(10)])
    assert "No label has a sentiment yet" in command("results", project.folder, "--sentiment")[2]
    give(project, 1, "Praise", NEGATIVE)
    found = cells(project, "estimate", "low", "high", "unknown", "net")
    assert (found[None, "Praise", NEUTRAL], found[None, "Praise", NEGATIVE]) == (
        (0, 0, 9, 9, None),
        (1, 1, 10, 9, None),
    )
    machine_says(project, {(each, "Praise"): POSITIVE for each in (1, 2, 3)})
    rows = [each for each in as_json("results", project.folder, "--sentiment") if each["label"] == "Praise"]
    assert [(each["group"], each["people"], each["machine"], each["unknown"]) for each in rows[:2]] == [
        ("positive", 0, 2, 7),
        ("negative", 1, 0, 7),
    ]
    assert rows[0]["net_low"] < 0 < rows[0]["net"] < rows[0]["net_high"] <= 0.8
    results = count_by_sentiment(project)
    at = [each.name for each in results.results.tree].index("Praise")
    assert [results.documents(at, 0, None, whose).tolist() for whose in LabelledBy] == [[1], [2, 3], [1, 2, 3]]


def test_groups_keep_their_difference_and_random_answers_correct_a_biased_model(project):
    chance, size = np.random.default_rng(0), 1200
    add(project, [{"text": f"text {at}", "labels": ["Praise"], "site": "ab"[at % 2]} for at in range(size)])
    is_positive = chance.random(size) < np.where(np.arange(size) % 2, 0.15, 0.85)
    true = [2 * is_positive[start::2].mean() - 1 for start in (0, 1)]
    evidence = 2 * chance.normal(2 * (is_positive - 0.5), 1)

    def nets(bias):
        praise = 1 / (1 + np.exp(-evidence - bias))
        machine_says(project, {(at + 1, "Praise"): [each, 1 - each, 0, 0] for at, each in enumerate(praise)})
        found = cells(project, *NET, by="site")
        return [found[site, "Praise", POSITIVE] for site in "ab"]

    assert [each[0] for each in nets(0)] == pytest.approx(true, abs=0.08)  # sums of the chances would give ±0.39
    before = nets(0.5)
    assert "None was checked at random" in describe_sentiments(count_by_sentiment(project))
    for at in range(150):
        give(project, at + 1, "Praise", POSITIVE if is_positive[at] else NEGATIVE, at_random=True)
    after = nets(0.5)
    assert all(low <= net <= high for net, (_, low, high) in zip(true * 2, before + after, strict=True))
    assert abs(after[1][0] - true[1]) < abs(before[1][0] - true[1])
    assert after[1][2] - after[1][1] < 0.75 * (before[1][2] - before[1][1])


def test_copies_of_one_text_are_right_or_wrong_together(project):
    add(project, [{"id": at, "text": f"text {at}", "labels": ["Praise"]} for at in range(60)])
    add(project, [{"id": f"c{at}", "text": "Fine.", "labels": ["Billing/Refund"]} for at in range(60)], treat_as="new")
    machine_says(project, {(at + 1, "Praise" if at < 60 else "Billing/Refund"): [0.5, 0.5, 0, 0] for at in range(120)})
    found = cells(project, "low", "high")
    assert found[None, "Billing/Refund", POSITIVE] == (0, 60) and found[None, "Praise", POSITIVE][0] > 5


def test_the_report_draws_praise_and_blame_and_masks_the_groups(project, tmp_path):
    add(project, [{"text": f"text {at}", "labels": ["Praise"], "desk": "Write to ann@example.org"} for at in range(4)])
    machine_says(project, {(each, "Praise"): Sentiment.NEGATIVE for each in range(1, 5)})
    write_report(propose_report(project), file := tmp_path / "report.html", tables=[Breakdown("desk")])
    page = file.read_text(encoding="utf-8")
    assert all(part in page for part in (">Praise and blame<", ">Net sentiment<", ">Negative<", "<td>−88 (−100 to"))
    assert "ann@example.org" not in page and not re.search(r"\bnan\b", page) and "for the model&#39;s bias" in page


def test_unchecked_guesses_make_no_finding_and_a_tiny_group_gets_no_net_sentiment(project, tmp_path):
    add(project, [{"text": f"text {at}", "labels": ["Praise"], "desk": "AB"[at < 2]} for at in range(60)])
    machine_says(project, {(each, "Praise"): Sentiment.NEGATIVE for each in range(1, 61)})
    (row,) = (each for each in net_table(count_by_sentiment(project, Breakdown("desk"))).rows if each[0] == "Praise")
    assert row[1] < 0 and row[2] is None

    def findings():
        write_report(propose_report(project), file := tmp_path / "report.html")
        return file.read_text(encoding="utf-8").partition("In this report")[0]

    assert "Too few of them were checked" in findings() and "Most blame" not in findings()
    praise = project.tree().find(("Praise",)).id
    for each in range(1, 31):
        project.sentiments.give(each, {praise: Sentiment.NEGATIVE}, drawn_at_random=[praise])
    assert "Most blame goes to “Praise”" in findings() and project.sentiments.count_checked() == 30

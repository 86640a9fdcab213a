import random
from collections import Counter

import numpy as np
import pytest
from corpus import add, ids_of, messages
from scored import answer, score_all

from rubricator.core.analysis.differences import beyond_chance
from rubricator.core.estimation import grouping, unlabelled_sample
from rubricator.core.estimation.autolabel import best_guesses, expected_precision
from rubricator.core.estimation.grouping import Breakdown
from rubricator.core.report.writing import propose_report, write_report
from rubricator.core.results.counts import LabelledBy, count_results
from rubricator.core.results.tables import describe_base, records
from rubricator.core.review.spot_check import start_spot_check
from rubricator.core.scoring.scorer import scoring_here
from rubricator.core.training.retrain import retrain
from rubricator.core.util.errors import RubricatorError
from rubricator.core.values.dates import DAY_FIRST, AmbiguousDates, Period


def cells(project, breakdown=None):
    return {(each["group"], each["label"]): each for each in records(count_results(project, breakdown))}


def sizes(project, breakdown):
    found = count_results(project, breakdown)
    return list(zip(found.groups.names, found.sizes.tolist(), strict=True))


def test_people_and_machine_are_counted_apart_and_a_parent_counts_a_document_once(project):
    both = ["Billing/Refund", "Billing/Invoice"]
    add(project, [{"text": "a", "labels": both}, {"text": "gone", "labels": both}, {"text": "c"}, {"text": "d"}])
    add(project, [{"text": "a", "labels": ["Praise"]}], annotator="overruled")
    project.bulk.delete([2])
    project.bulk.replace_machine_labels({3: ids_of(project, *both, "Praise")}, "")
    found = cells(project)
    assert [found[None, "Billing"][name] for name in ("people", "machine", "estimate", "low", "high")] == [
        1,
        1,
        2,
        1,
        3,
    ]
    assert (found[None, "Praise"]["people"], len(found)) == (0, 7)
    results, (billing,) = count_results(project), ids_of(project, "Billing")
    assert [results.documents(project, billing, 0, whose).tolist() for whose in LabelledBy] == [[1], [3], [1, 3]]
    first = results.pairs()[0]
    assert ({first.first, first.second}, first.documents) == (ids_of(project, *both), 2)
    assert results.documents_with(first).tolist() == [1, 3]


@pytest.mark.parametrize("most_sampled", [10_000, 300])
def test_the_estimate_is_not_misled_by_the_answers_and_its_interval_holds(
    new_project, trainer, monkeypatch, most_sampled
):
    monkeypatch.setattr(unlabelled_sample, "_MOST_SAMPLED", most_sampled)
    project = new_project(single_label=True)
    truth = score_all(project, trainer, [{"text": f"t{n}", "half": n // 500} for n in range(1000)], 0.9, 0.9)
    (praise,) = ids_of(project, "Praise")
    answer(project, truth, [each for each in truth if truth[each] == praise][:60], at_random=False)
    best_guesses(project, trainer, share=0.5, retrains=False).apply(project)
    true = Counter((str((each - 1) // 500), project.tree().path(label)) for each, label in truth.items())
    found = cells(project, Breakdown("half"))
    assert all(found[key]["low"] <= count <= found[key]["high"] < 260 for key, count in true.items())
    leaves = sum(found[key]["estimate"] for key in true)
    assert leaves == pytest.approx(1000, abs=1 if most_sampled > 1000 else 60)
    assert found["1", "Billing"]["estimate"] == pytest.approx(
        found["1", "Billing/Refund"]["estimate"] + found["1", "Billing/Invoice"]["estimate"], abs=0.2
    )


def test_a_column_gives_its_commonest_values_first(project, monkeypatch):
    long = "x" * 70
    values = ["Chat", "chat ", "CHAT", "mail", "mail", f"{long}1", f"{long}2", "", None]
    add(project, [{"text": f"t{n}", "Via": value} for n, value in enumerate(values)])
    assert sizes(project, Breakdown("via")) == [
        ("Chat", 3),
        ("mail", 2),
        (f"{long}1", 1),
        (f"{long}2", 1),
        ("(empty)", 2),
    ]
    monkeypatch.setattr(grouping, "MOST_VALUES", 1)
    assert sizes(project, Breakdown("Via")) == [("Chat", 3), ("(other values)", 4), ("(empty)", 2)]
    with pytest.raises(RubricatorError, match=r"no column 'size'.*'Via'"):
        count_results(project, Breakdown("size"))
    with pytest.raises(RubricatorError, match="holds no dates"):
        count_results(project, Breakdown("Via", "month"))


def test_periods_run_evenly_and_an_unclear_date_is_asked_about(project):
    add(project, [{"text": f"t{n}", "on": day} for n, day in enumerate(["01/02/2026 10:00", "03/04/2026", "soon"])])
    with pytest.raises(AmbiguousDates):
        count_results(project, Breakdown(period="month"))
    project.set_setting(DAY_FIRST, {"on": True})
    assert sizes(project, Breakdown(period="month")) == [
        ("2026-02", 1),
        ("2026-03", 0),
        ("2026-04", 1),
        ("(no date)", 1),
    ]
    assert sizes(project, Breakdown("on", "quarter"))[:2] == [("2026-Q1", 1), ("2026-Q2", 1)]
    assert sizes(project, Breakdown("on", "week"))[0] == ("2026-W05", 1)
    assert "'soon'" in count_results(project, Breakdown("on", "year")).groups.note


def dated(project, values, heading="on"):
    add(project, [{"text": f"t{n}", heading: value} for n, value in enumerate(values)])
    return project


@pytest.mark.parametrize("stray", ["1900-01-01", "1970-01-01 00:00:00", "9999-12-31", "2062-03-09", "0226-03-09"])
def test_a_placeholder_is_counted_under_no_date_and_named(project, stray):
    dated(project, ["2026-03-02", "2026-04-09", stray])
    assert sizes(project, Breakdown(period="month")) == [("2026-03", 1), ("2026-04", 1), ("(no date)", 1)]
    assert f"'{stray}'" in count_results(project, Breakdown("on", "day")).groups.note


def test_a_date_long_before_the_others_is_counted_without_the_empty_months_between(project):
    dated(project, ["2026-03-02", "2026-04-09", "2006-03-09"])
    assert sizes(project, Breakdown("on", "month")) == [("2006-03", 1), ("2026-03", 1), ("2026-04", 1)]
    assert "between 2006-03 and 2026-03" in count_results(project, Breakdown("on", "month")).groups.note


def test_the_first_day_of_1970_is_a_real_birthday_among_others(project):
    dated(project, ["14/03/65", "01/01/70", "02/04/71"])
    assert [name for name, size in sizes(project, Breakdown("on", "year")) if size] == ["1965", "1970", "1971"]


def test_a_year_is_never_counted_as_january(new_project):
    years = dated(new_project(), [2019, 2021, 2021], "Publication Year")
    assert sizes(years, Breakdown(period="year")) == [("2019", 1), ("2020", 0), ("2021", 2)]
    assert grouping.date_columns(years)[0].fitting(Period.MONTH) == Breakdown("Publication Year", "year")
    with pytest.raises(RubricatorError, match="Count every year"):
        count_results(years, Breakdown(period="month"))
    mixed = dated(new_project(), ["2026/03/04/", "2026/03//", "2026///"])
    assert sizes(mixed, Breakdown("on", "month")) == [("2026-03", 2), ("(no date)", 1)]
    assert "does not say which month" in count_results(mixed, Breakdown("on", "month")).groups.note


def test_numbers_are_dates_when_their_column_is_named_but_are_not_picked_unasked(project):
    dated(project, [46085, 46119], "ref")
    with pytest.raises(RubricatorError, match="No column holds dates"):
        count_results(project, Breakdown(period="month"))
    assert sizes(project, Breakdown("REF", "month")) == [("2026-03", 1), ("2026-04", 1)]


def test_a_date_that_ends_a_long_phrase_is_read_whole(project):
    dated(project, [f"Reviewed in the Democratic Republic of the Congo on March 19, {year}" for year in (2025, 2026)])
    assert sizes(project, Breakdown(period="year")) == [("2025", 1), ("2026", 1)]


def test_ratings_are_listed_by_value_with_text_after_them(project):
    dated(project, ["n/a", "n/a", "n/a", "5 - Great", "5 - Great", "10 - Best", "1 - Bad", "3"])
    assert [name for name, _ in sizes(project, Breakdown("on"))] == ["1 - Bad", "3", "5 - Great", "10 - Best", "n/a"]


def test_only_real_changes_since_the_last_import_are_listed_and_reported(project, tmp_path):
    for month, praised in ((1, 10), (2, 40)):
        labels = [["Praise"] * (n < praised) + ["Billing/Refund"] * (n < 50 + month) + ["Shipping"] for n in range(100)]
        rows = [{"text": f"{month} {n}", "labels": each, "<on>": f"2026-0{month}-01"} for n, each in enumerate(labels)]
        add(project, rows)
    found = count_results(project, Breakdown(by_import=True))
    assert found.groups.names == ["rows.jsonl (1)", "rows.jsonl (2)"]
    assert [(found.tree.path(each.label_id), each.before, each.after) for each in found.changes()] == [
        ("Praise", 0.1, 0.4)
    ]
    write_report(propose_report(project), tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert all(part in page for part in ("By month", "By import", ">▲ +30.0</td>", "occur together", "We sorted 200"))
    assert "<on>" not in page


def test_chance_alone_is_seldom_called_a_change():
    chance, sizes = np.random.default_rng(0), np.array([500.0, 800.0])
    draws = (
        np.array([chance.multinomial(size, np.full(40, 1 / 40)) for size in (500, 800)], float) for _ in range(200)
    )
    assert sum(beyond_chance(counts, sizes, 0 * counts).any() for counts in draws) <= 10


def test_an_empty_project_has_empty_results(new_project):
    for project in (new_project(labels={}), new_project()):
        assert all(not each["estimate"] for each in records(count_results(project)))
        assert not count_results(project, Breakdown(by_import=True)).changes()


def test_a_spot_check_corrects_a_label_that_the_model_is_sure_of_and_wrong_about(new_project, trainer):
    project = new_project(single_label=True)
    truth = score_all(project, trainer, [{"text": f"t{n}"} for n in range(1000)], 0.999, 1)
    (praise,), (refund,) = ids_of(project, "Praise"), ids_of(project, "Billing/Refund")
    truth = {each: refund if label == praise else label for each, label in truth.items()}
    best_guesses(project, trainer).apply(project)
    check = start_spot_check(project, 100, random.Random(0))
    project.bulk.answer_spot_check({each: frozenset([truth[each]]) for each in check.drawn}, drawn_at_random=True)
    found = cells(project)
    for path, count in (("Praise", 0), ("Billing/Refund", 400), ("Shipping/Delay", 200)):
        assert found[None, path]["low"] <= count <= found[None, path]["high"] < count + 200
    assert expected_precision(unlabelled_sample.sample_unlabelled(project), [1])[0].value < 0.9


def test_the_base_says_how_many_rows_hold_an_answer_and_what_a_share_is_of(project):
    add(project, [{"text": text, "label": "Praise"} for text in ("a", "b", "", "c")])
    project.bulk.delete([3])
    found = count_results(project)
    assert describe_base(found) == (
        "Of 3 rows, 2 are counted, which leaves out 1 with no text. A share is of the counted rows."
    )
    assert [each["share"] for each in records(found) if each["label"] == "Praise"] == [1]


def test_a_label_added_later_is_unknown_in_the_earlier_month_and_no_rise_is_announced(new_project, trainer):
    project = new_project(labels=None)
    unaware = ({"labels": [], "machine_labels": [], "state": "reviewed"} for _ in range(100))
    january = [
        row | (blank if row["labels"] == ["Praise"] else blank | row)
        for row, blank in zip(messages(100), unaware, strict=True)
    ]
    add(project, january)
    add(project, messages(100, seed=1))
    for is_trained in (False, True):
        found = count_results(project, Breakdown(by_import=True), scoring_here(project) if is_trained else None)
        names = [label.name for label in found.tree]
        praise, refund = names.index("Praise"), names.index("Refund")
        assert found.low[0, praise] <= 20 <= found.high[0, praise] and not found.changes()
        assert found.low[0, refund] == found.high[0, refund] == 20
        retrain(project, trainer)
    assert found.high[0, praise] < 60


def test_a_split_labels_documents_are_shared_among_its_parts_and_the_others_have_none(project, trainer):
    add(project, messages(100))
    (praise,) = ids_of(project, "Praise")
    project.labels.split(praise, ["thanks", "great"])
    retrain(project, trainer)
    found = count_results(project, None, scoring_here(project))
    assert found.estimate[0, -2:].sum() >= 19 and all(found.low[0, -2:] < found.high[0, -2:])
    assert found.high[0, -2:].max() <= 20 == found.low[0, -3]

import json

import numpy as np
import pytest
from corpus import add, ids_of, messages, write_jsonl
from scipy.stats import hypergeom

from rubricator.core.analysis.stopping import RISK, chance_of_a_miss, estimate_unfound
from rubricator.core.report.writing import propose_report, write_report
from rubricator.core.results.screening_progress import screening_progress
from rubricator.core.results.screening_summaries import describe_stopping, prisma_table
from rubricator.core.scripted_review import record_answers, serve

ROWS = [row for at, row in enumerate(messages(600)) if row["labels"] != ["Praise"] or at < 200]
RELEVANT = {row["id"] for row in ROWS if row["labels"] == ["Praise"]}


def test_the_stopping_rule_is_the_published_one():
    finds = np.random.default_rng(0).random(300) < np.linspace(0.5, -0.3, 300)
    found, unread = int(finds.sum()), 150
    by_run = [
        hypergeom.cdf(k := finds[-n:].sum(), unread + n, int(found / 0.95) + 1 - (found - k), n) for n in range(1, 301)
    ]
    assert chance_of_a_miss(finds, found, unread, 0.95) == pytest.approx(min(by_run))


def test_it_seldom_stops_early_where_the_ranking_is_only_a_little_better_than_chance():
    chance, recalls = np.random.default_rng(0), []
    for _ in range(40):
        finds = np.argsort(-chance.normal(size=800) - (np.arange(800) < 60)) < 60
        stop = next(
            read
            for read in range(200, 801, 25)
            if chance_of_a_miss(finds[:read], int(finds[:read].sum()), 800 - read, 0.9) < RISK
        )
        recalls.append(finds[:stop].sum() / 60)
    assert sum(each < 0.9 for each in recalls) <= 2 and min(recalls) < 1


def test_the_estimate_of_what_is_unfound_follows_the_rate_of_finds():
    steady, dried_up = np.arange(300) % 10 == 0, np.arange(300) < 30
    assert estimate_unfound(steady, 700).low < 70 < estimate_unfound(steady, 700).high
    assert estimate_unfound(dried_up, 700).high < 15


@pytest.fixture
def screened(project, trainer, tmp_path):
    """Until the rule lets it stop."""
    add(project, [*({"id": row["id"], "text": row["text"]} for row in ROWS), {"id": "blank", "text": ""}])
    project.set_setting("retrain_every", 0)
    (praise,) = ids_of(project, "Praise")
    while not screening_progress(project, praise).may_stop(0.8):
        served = [each.document.external_id for each in serve(project, trainer, 50, "likely", label_id=praise)]
        answers = [{"id": each, "labels": ["Praise"] * (each in RELEVANT)} for each in served]
        record_answers(project, write_jsonl(tmp_path / "answers.jsonl", answers))
    return project, praise


def test_a_search_finds_all_stops_early_and_accounts_for_every_record(screened, tmp_path, as_json):
    project, praise = screened
    search = screening_progress(project, praise)
    assert search.found == len(RELEVANT) == search.total.low and len(search.read) <= 200
    identified, *removed, read, excluded, included = (count for _, count in prisma_table(project, search).rows)
    assert (identified, sum(removed) + read, excluded + included, included) == (521, 521, read, 40)
    write_report(propose_report(project), tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert all(each in page for each in ("The search for Praise", "PRISMA", "Found against read", "Müller-Hansen"))
    said = as_json("status", project.folder, "--find", "Praise", "--goal", "0.8")["find"]
    assert (said["found"], said["may_stop"], said["read"], said["unread"]) == (40, True, read, 520 - read)

    project.bulk.replace_machine_labels({project.documents.ids()[-1]: frozenset([praise])}, "")
    assert screening_progress(project, praise).found == 40
    add(project, [{"text": row["text"]} for row in messages(100, seed=1)], treat_as="new")
    assert "cannot show" in describe_stopping(screening_progress(project, praise), 0.8)


def test_reading_in_another_order_never_lets_a_search_stop(project):
    add(project, [{"text": row["text"]} for row in ROWS])
    (praise,) = ids_of(project, "Praise")
    for each in range(1, 401):
        project.review(each, frozenset([praise] * (ROWS[each - 1]["id"] in RELEVANT)))
    assert not screening_progress(project, praise).may_stop(0.8)


def test_the_queue_command_needs_the_kind_and_the_label_together(project, command):
    add(project, [{"text": "late parcel"}, {"text": "lovely praise"}])
    assert command("queue", project.folder, "--kind", "likely")[0] == 2
    code, out, _ = command("queue", project.folder, "--kind", "likely", "--label", "Praise", "--count", "1")
    assert (code, json.loads(out)["text"]) == (0, "lovely praise")

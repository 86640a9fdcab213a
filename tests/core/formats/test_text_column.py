import csv
import random

import pytest

from rubricator.core.formats.source import Source
from rubricator.core.util.errors import Remedy, RubricatorError, remedy_of

THINGS = ["gate", "bench", "map", "kiosk", "path", "pond", "bell", "sign", "lamp", "fence", "bridge", "shelter"]
FAULTS = ["sticks", "is broken", "needs paint", "was closed", "looks dirty", "leaks", "wobbles", "went missing"]
TIMES = ["in wet weather", "since last spring", "every morning", "after dark", "on busy weekends", "again today"]
DAYS = ["Monday", "Tuesday", "Friday"]


def prose(rng):
    return f"{rng.choice(['Our', 'That', 'One'])} {rng.choice(THINGS)} {rng.choice(FAULTS)} {rng.choice(TIMES)}"


def title(rng):
    return f"About {rng.choice(THINGS)} and {rng.choice(THINGS)}"


def reply(rng):
    return (
        f"Hello, and thank you for telling us. We know: {prose(rng)}. We have passed it on, and hope to see you soon."
    )


def stamp(rng):
    return f"{rng.choice(DAYS)}, March {rng.randint(1, 28)}, 2026 at 1:{rng.randint(10, 59)} PM Central European Time"


def service(rng):
    return f"{rng.choice(['Adult', 'Child and family', 'Community'])} {rng.choice(['eye', 'mental health'])} team"


def question(rng):
    return rng.choice(["What did you notice on your visit to us?", "What should we change before you come back?"])


def choices(rng):
    return ";".join(rng.sample(["It is close to my home", "A friend told me about it", "The price is fair"], 2))


def number(rng):
    return rng.randint(1, 10**6)


def mostly(*stock):
    return lambda rng: rng.choice(stock) if rng.random() < 0.85 else prose(rng)


@pytest.fixture
def source(tmp_path):
    def opened(makers, rows=120):
        rng = random.Random(1)
        with (tmp_path / "a.csv").open("w", encoding="utf-8", newline="") as out:
            cells = [[make(rng) for make in makers.values()] for _ in range(rows)]
            csv.writer(out).writerows([list(makers), *cells])
        return Source(tmp_path / "a.csv")

    return opened


@pytest.mark.parametrize("heading", ["Comment", "Answer", "Q3", "Freitext", "Vélemény", "q3: Why do you say so?"])
@pytest.mark.parametrize("answers", [mostly(""), mostly("good", "n/a", "Did not answer"), mostly("", "", "good")])
def test_few_answers_outweigh_columns_that_repeat(source, heading, answers):
    beside = {"Service": service, "question": question, "Aika": stamp, "Why did you choose us?": choices}
    assert source(beside | {heading: answers}).columns.text == (heading,)


def test_answers_that_begin_far_down_are_found(source):
    cells = iter([""] * 400 + [prose(random.Random(seed)) for seed in range(30)])
    assert source({"Unit": service, "Open": lambda _: next(cells)}, rows=430).columns.text == ("Open",)


@pytest.mark.parametrize(
    ("makers", "text"),
    [
        ({"full_text": prose, "description": prose}, ["full_text"]),
        ({"Review Text": mostly(""), "Developer Reply Text": reply}, ["Review Text"]),
        ({"content": prose, "replyContent": reply}, ["content"]),
        ({"v1: Staff notes": prose, "v2: Comments": prose}, ["v2: Comments"]),
        ({"Post ID": number, "Post Title": title, "Post Text": mostly("")}, ["Post Title", "Post Text"]),
        ({"review_body": prose, "review_title": title, "product_title": title}, ["review_title", "review_body"]),
        ({"abstract": prose, "display_name": title}, ["display_name", "abstract"]),
        ({"Betreff": title, "Nachricht": prose}, ["Betreff", "Nachricht"]),
        ({"Subject": title, "Description": prose, "Satisfaction Comment": prose}, ["Subject", "Description"]),
        ({"post_title": question, "body": prose}, ["body"]),
        ({"Job title": title, "Feedback": prose}, ["Feedback"]),
        ({"#": number, "Why?": prose, "Anything else?": mostly("")}, ["Why?"]),
        ({"What should we change about the park?": prose}, ["What should we change about the park?"]),
    ],
)
def test_a_clear_favourite_is_taken(source, makers, text):
    assert list(source(makers).columns.text) == text


def test_a_close_call_is_a_question_that_names_the_candidates(source):
    opened = source({"Service": service, "What went well?": prose, "What went badly?": prose})
    with pytest.raises(
        RubricatorError, match=r"likeliest columns are 'What went \w+\?' and 'What went \w+\?'\."
    ) as asked:
        list(opened.records())
    assert remedy_of(asked.value) is Remedy.NAME_OR_SEPARATE and not opened.columns.text


def test_closed_questions_alone_give_no_text(source):
    assert not source({"Unit": service, "Why did you choose us?": choices, "Open": lambda _: ""}).columns.text

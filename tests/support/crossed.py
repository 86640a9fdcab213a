"""A small survey with two questions, and sentiments whose right counts can be worked out by hand."""

import numpy as np
from corpus import add, ids_of

from rubricator.core.domain.sentiment import SENTIMENTS, Reading, Sentiment
from rubricator.core.store.machine_sentiments import ReadPair

MOODS = {("Cross",): "", ("Cross", "Angry"): "", ("Cross", "Sad"): "", ("Glad <3",): ""}
ROWS = [
    (["Billing/Refund", "Billing/Invoice"], ["Cross/Angry", "Cross/Sad"]),
    (["Billing/Refund"], ["Cross/Angry"]),
    (["Praise"], ["Glad <3"]),
    (["Praise"], []),
    (["Praise"], None),  # blank
]


def two_questions(project):
    """People answered all of it. Returns the second question."""
    add(
        project,
        [
            {"text": f"text {at}", "labels": labels, "feeling": "" if moods is None else f"feeling {at}"}
            for at, (labels, moods) in enumerate(ROWS)
        ],
    )
    project.questions.add("Mood", text=["feeling"], labels=MOODS)
    other = project.question("Mood")
    for each, (_, moods) in zip(project.rows.partners(other)[1].tolist(), ROWS, strict=False):
        other.review(each, ids_of(other, *moods))
    return other


def machine_says(project, chances):
    """`chances` has four, or a sentiment to be sure of, for each document id and label path."""
    texts = project.documents.texts(sorted({each for each, _ in chances}))
    reading = Reading(np.zeros(4, np.float32), (0, 1))
    labels = {path: min(ids_of(project, path)) for path in {path for _, path in chances}}
    pairs = [ReadPair(each, labels[path], texts[each], 1, reading) for each, path in chances]
    rows = [
        [0.91 if each is said else 0.03 for each in SENTIMENTS] if isinstance(said, Sentiment) else said
        for said in chances.values()
    ]
    project.sentiments.machine.save(pairs, np.array(rows, np.float32))

"""A survey with two open questions, each of which some people left blank."""

import csv

from rubricator.core.formats.read_options import ReadOptions
from rubricator.core.formats.source import Source
from rubricator.core.io.importing import import_files

WELL, BETTER = "What went well?", "What could be better?"
HEADINGS = ["Response ID", "Ward", WELL, BETTER]
MARCH = [
    ["R-1001", "North", "The nurses were kind and explained everything", "I waited four hours to be seen"],
    ["R-1002", "North", "", "The food was cold when it reached me"],
    ["R-1003", "South", "My room was clean and quiet at night", ""],
    ["R-1004", "South", "Did not answer", "Did not answer"],
    ["R-1005", "North", "The doctor listened to all my worries", "Parking costs far too much money"],
    ["R-1006", "South", "", ""],
]
APRIL = [
    ["R-1007", "North", "They found me a bed within the hour", "The food was cold when it reached me"],
    ["R-1008", "South", "", "Nobody told my family that I had moved"],
]


def save(path, rows, headings=HEADINGS):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([headings, *rows])
    return path


def read(path):
    with path.open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def import_survey(project, path, rows=MARCH):
    """Returns the project for its second question."""
    options = ReadOptions(text_columns=(WELL,), id_column="Response ID", question_columns=(BETTER,))
    import_files(project, [Source(save(path, rows), options)])
    return project.question(BETTER)


def texts(project):
    return {each.external_id: each.text for each in project.documents}


def answer(project, external_id, *names):
    (document,) = project.documents.named([external_id])
    project.review(document.id, frozenset(project.tree().find((name,)).id for name in names))


def answers(project):
    tree = project.tree()
    return {each.external_id: sorted(map(tree.path, each.labels)) for each in project.documents if each.review}

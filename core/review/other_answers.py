"""What a document's row says to the project's other questions."""

from collections.abc import Sequence
from dataclasses import dataclass

from rubricator.core.domain.documents import Document
from rubricator.core.domain.questions import Question
from rubricator.core.project import Project


@dataclass(frozen=True)
class OtherAnswer:
    question: Question
    text: str | None = None  # None if the row is blank there
    is_same_text: bool = False
    labels: tuple[str, ...] = ()  # people's, as paths
    machine_labels: tuple[str, ...] = ()


def other_answers(project: Project, questions: Sequence[Question], document: Document) -> list[OtherAnswer]:
    beside, found = project.rows.beside(document.id), []
    own_columns = next((each.columns for each in questions if each.id == project.question_id), None)
    for question in (each for each in questions if each.id != project.question_id):
        other = project.question(question.id)
        if not (theirs := other.documents.many([beside.get(question.id, 0)], deleted_too=True)):
            found.append(OtherAnswer(question))
            continue
        tree, both = other.tree(), (theirs[0].labels, theirs[0].machine_labels - theirs[0].labels)
        paths = (tuple(sorted(tree.path(each) for each in ids if each in tree)) for ids in both)
        found.append(OtherAnswer(question, theirs[0].text, question.columns == own_columns, *paths))
    return found

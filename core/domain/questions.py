"""A question of a project. It has its own documents, labels, answers and models, over the project's one table."""

from collections.abc import Sequence
from dataclasses import dataclass

from rubricator.core.util.errors import RubricatorError

FIRST_QUESTION = 1  # the id of the one whose documents an import makes. The others' documents follow the rows
MAX_QUESTIONS = 50
_LONGEST_NAME = 100


@dataclass(frozen=True)
class Question:
    id: int
    uid: str  # the same question in a copy of the project. The first has none, except in a share of a later one
    name: str
    columns: tuple[str, ...] = ()  # that hold its text. With none, it reads the first question's
    single_label: bool = False

    @property
    def is_first(self) -> bool:
        return self.id == FIRST_QUESTION


def name_key(name: str) -> str:
    return " ".join(name.split()).casefold()


def checked_question_name(written: str, others: Sequence[Question]) -> str:
    name = " ".join(written.encode(errors="replace").decode().split())
    if not 0 < len(name) <= _LONGEST_NAME:
        raise RubricatorError(f"A question needs a name, of {_LONGEST_NAME} characters at most.")
    for twin in (each for each in others if name_key(each.name) == name_key(name)):
        raise RubricatorError(f"There is already a question '{twin.name}'. Choose another name.")
    return name


def name_from_heading(heading: str) -> str:
    """A survey's heading may be a whole paragraph. Its end tells it from the others of a series."""
    name, half = " ".join(heading.split()), _LONGEST_NAME // 2
    return name if len(name) <= _LONGEST_NAME else f"{name[: half - 1]}…{name[-half:]}"

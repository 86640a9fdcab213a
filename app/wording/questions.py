"""What the window and the commands say of questions."""

from collections.abc import Sequence

from rubricator.app.wording.phrases import count_of
from rubricator.core.domain.questions import Question
from rubricator.core.formats.headings import listed
from rubricator.core.store.import_report import QuestionOutcome


def describe_question(question: Question, columns: Sequence[str]) -> str:
    text = listed(columns) if columns else "the documents' text"
    return f"It reads {text}, and takes {'one label' if question.single_label else 'any number of labels'} a document."


def new_questions_note(columns: Sequence[str]) -> str:
    become = "each become a further question" if len(columns) > 1 else "become a further question"
    return f"{listed(columns)} will {become}, with a document for each row that answers it." * bool(columns)


def import_outcome(outcome: QuestionOutcome) -> str:
    counts = {
        f"has {count_of(outcome.added, 'document' if outcome.is_new else 'new document')}": outcome.added
        or outcome.is_new,
        f"has {count_of(outcome.updated, 'updated document')}": outcome.updated,
        f"took the file's labels for {count_of(outcome.labelled, 'document')}": outcome.labelled,
        f"gave {count_of(outcome.copies, 'repeated text')} their earlier answer": outcome.copies,
    }
    said = " and ".join(phrase for phrase, count in counts.items() if count)
    return f"The {'new ' * outcome.is_new}question {listed([outcome.name])} {said}." if said else ""

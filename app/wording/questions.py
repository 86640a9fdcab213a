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
    question = f"The {'new ' * outcome.is_new}question {listed([outcome.name])}"
    held = {
        count_of(outcome.added, "document" if outcome.is_new else "new document"): outcome.added or outcome.is_new,
        count_of(outcome.updated, "updated document"): outcome.updated,
    }
    has = " and ".join(phrase for phrase, count in held.items() if count)
    counts = {
        f"has {has}": has,
        f"took the file's labels for {count_of(outcome.labelled, 'document')}": outcome.labelled,
        f"gave an earlier answer to {count_of(outcome.copies, 'repeated text')}": outcome.copies,
        f"lost {count_of(outcome.replaced, 'document')} whose text the file replaces or empties, with any labels": (
            outcome.replaced
        ),
    }
    said = [phrase for phrase, count in counts.items() if count]
    return " ".join(f"{'It' if place else question} {phrase}." for place, phrase in enumerate(said))

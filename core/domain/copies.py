"""Copies are documents with the same text in the same context. They are asked once, and answered together."""

from dataclasses import replace

from rubricator.core.domain.documents import Document, Origin, Review, State
from rubricator.core.domain.labels import LabelTree

_ENDINGS = ".!?,;:…。！？，、؟। \t\r\n\u00a0\u3000"


def folded(text: str) -> str:
    """Without its case, the space around it, and its final punctuation, unless that is all there is."""
    text = text.strip().casefold()
    return text.rstrip(_ENDINGS) or text


def follows(copy: Document, document: Document, answer: Review | None, tree: LabelTree) -> bool:
    """Whether the copy takes part when the document is answered. `answer` is what it would get, if that is known.

    It does if it has no answer, if both have one answer that is now corrected, or if the answer only adds to its own.
    """
    if not (old := copy.review) or copy.state is not State.REVIEWED:
        return True
    if copy.disputed or _is_one_answer(old, document.review):
        return copy.labels == document.labels and copy.disputed == document.disputed
    if not (unknown := old.unknown_labels(tree)) or answer is None:
        return bool(unknown)
    given = tree.with_ancestors(answer.yes)
    keeps_all = old.yes <= given and not any(old.says_no_to(each, tree) for each in given)
    return keeps_all and answer.unknown_labels(tree) < unknown


def as_one_answer(answers: list[tuple[Document, Review]]) -> list[tuple[Document, Review]]:
    """The document that a person read comes first. The others become copies, but for those that were answers before."""
    (document, review), others = answers[0], answers[1:]
    were_answers = {each.id for each, _ in others if each.review and each.review.is_answer}
    if were_answers and document.review and document.review.origin is Origin.COPY:
        checked = review.origin is Origin.CHECKED
        return [
            (each, replace(said, origin=Origin.CHECKED) if checked else said)
            if each.id in were_answers
            else (each, as_copy(said))
            for each, said in answers
        ]
    # A random draw that was skipped is answered now, whichever of its copies is on screen.
    drawn = review.drawn_at_random or any(said.drawn_at_random for each, said in others if each.id not in were_answers)
    return [
        (document, replace(review, drawn_at_random=drawn)),
        *((each, said if each.id in were_answers else as_copy(said)) for each, said in others),
    ]


def as_copy(review: Review) -> Review:
    return review if review.is_bulk else replace(review, origin=Origin.COPY, drawn_at_random=False, came_labelled=False)


def _is_one_answer(one: Review, other: Review | None) -> bool:
    """They were made in one edit, or one was taken from the other. Imported answers were each given on their own."""
    if not other or other.state is not State.REVIEWED or one.annotator != other.annotator:
        return False
    origins = {one.origin, other.origin}
    if origins == {Origin.SETTLED}:
        return one.entry_id == other.entry_id
    return Origin.COPY in origins and origins <= {Origin.COPY, Origin.APP, Origin.CHECKED}

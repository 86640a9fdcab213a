"""When several people answered one document: whose answer is effective, and which labels they disagree on."""

from collections.abc import Iterable, Sequence

from rubricator.core.domain.documents import Origin, Review, State
from rubricator.core.domain.labels import LabelTree


def answers_in_play(effective: Review | None, reviews: Iterable[Review]) -> list[Review]:
    """By name. Those that the effective one has overruled are left out."""
    if effective is None or effective.state is not State.REVIEWED:
        return []
    answers = (each for each in reviews if each.state is State.REVIEWED)
    in_play = (each for each in answers if each.annotator == effective.annotator or not overrules(effective, each))
    return sorted(in_play, key=lambda each: each.annotator)


def overrules(review: Review, other: Review) -> bool:
    """Whether it was made by someone who had the other before them."""
    if review.merged:
        return review.origin is Origin.SETTLED and other.made_at <= review.made_at
    return review.origin is not Origin.IMPORT and other.entry_id < review.entry_id


def disputed_labels(answers: Sequence[Review], tree: LabelTree) -> frozenset[int]:
    """Those that one said yes to, if only through a label under them, and another no."""
    said = [(tree.with_ancestors(each.yes), each.unknown_labels(tree)) for each in answers]
    given = frozenset[int]().union(*(yes for yes, _ in said))
    return frozenset[int]().union(*(given - yes - unknown for yes, unknown in said))


def effective_after_merge(effective: Review | None, reviews: Iterable[Review]) -> Review:
    """An answer made here stays, unless it was settled elsewhere since, or is partial beside a whole one.

    The order of merges plays no part.
    """
    ranked = sorted(
        reviews, key=lambda each: (each.state is not State.REVIEWED, each.is_partial, each.merged, each.annotator)
    )
    settlements = (each for each in ranked if each.merged and each.origin is Origin.SETTLED)
    settlement = max(settlements, key=lambda each: each.made_at, default=None)
    if (
        effective
        and not effective.merged
        and (effective.state, effective.is_partial) == (ranked[0].state, ranked[0].is_partial)
    ):
        return settlement if settlement and overrules(settlement, effective) else effective
    return settlement or ranked[0]

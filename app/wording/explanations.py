"""Sentences about why a model decided, and about what a retrain changed."""

from collections.abc import Sequence

from rubricator.app.wording.phrases import count_of, label_names
from rubricator.core.analysis.intervals import sign_test_p
from rubricator.core.domain.labels import LabelTree
from rubricator.core.evaluation.comparison import SIGNIFICANCE, Comparison
from rubricator.core.evaluation.explaining import Explanation, ModelChoice
from rubricator.core.evaluation.label_profile import LabelProfile, Shortcut
from rubricator.core.inference.attribution import Contributions

ATTENTION = (
    "Attention shows where the model looked for {name}. It is only one part of the score, and it does not say whether "
    "a word counted for or against."
)


def choice_name(choice: ModelChoice) -> str:
    recipe = "" if choice.model.recipe == "quick" else f" ({choice.model.recipe})"
    return f"Model {choice.model.number}{recipe}{', with this answer held out' * choice.held_out}"


def what_it_suggests(explained: Explanation, tree: LabelTree) -> str:
    learned = " It learned this document's answer." * (explained.document.id in explained.learned)
    suggested = label_names(tree, explained.suggestion.labels) or "no label"
    return f"{choice_name(explained.choice)}{',' * explained.choice.held_out} suggests {suggested}.{learned}"


def describe_contributions(found: Contributions, name: str, rival: str) -> str:
    subject = f"The lead of {name} over {rival}" if rival else f"The logit (log-odds) of {name}"
    total = f"{subject} is {_signed(found.logit)}{' logits' * bool(rival)}."
    if found.baseline is None:
        tried = count_of(len(found.words), "word")
        return f"{total} A word's figure is how far that falls when the word is deleted. That was tried for {tried}."
    added, taken = (sum(word.weight for word in each) for each in (found.in_favour, found.against))
    return (
        f"{total} It starts at {_signed(found.baseline)}. Blue words add {added:.1f}, and orange words take "
        f"{abs(taken):.1f}."
    )


def describe_retrain(
    before: Explanation, after: Explanation, label_ids: Sequence[int], tree: LabelTree, compared: Comparison | None
) -> str:
    """The comparison comes later than the scores."""
    scores = [each.suggestion.scores for each in (before, after)]
    moves = [
        f"{tree[each].name} {_move(scores[0][each], scores[1][each])}"
        for each in label_ids
        if all(each in own for own in scores)
    ]
    said = (
        f"From model {before.choice.model.number} to model {after.choice.model.number}, {' and '.join(moves)}."
        * bool(moves)
    )
    if after.document.id in after.learned - before.learned:
        said += " The new model learned this document's answer, so that says little."
    if compared is None:
        return said
    overall = compared.overall
    if not overall.documents:
        return f"{said} No answered document is held out of both models, so the effect on others is unknown."
    mended, broken = len(overall.second_only), len(overall.first_only)
    is_clear = 2 * sign_test_p(*sorted((mended, broken))) < SIGNIFICANCE
    return (
        f"{said} Of {count_of(overall.documents, 'held-out document')}, {mended:,} became right and {broken:,} became "
        f"wrong{', a difference that may be chance' * (mended != broken and not is_clear)}."
    )


def describe_shortcut(shortcut: Shortcut, profile: LabelProfile, name: str) -> str:
    shown = shortcut.text if len(shortcut.text) <= 90 else f"{shortcut.text[:89]}…"
    return (
        f"“{shown}” may be a shortcut, such as a signature or a template line. It stands in "
        f"{len(shortcut.document_ids):,} of {profile.members:,} documents of {name}, and in {shortcut.elsewhere:,} of "
        f"{profile.others:,} others. Without it, their score falls from {shortcut.score:.0%} to "
        f"{shortcut.score_without:.0%} on average."
    )


def _move(before: float, after: float) -> str:
    earlier, later = f"{before:.0%}", f"{after:.0%}"
    return f"stayed at {later}" if earlier == later else f"went from {earlier} to {later}"


def _signed(value: float) -> str:
    return f"{round(value, 1) + 0:+.1f}".replace("-", "−")

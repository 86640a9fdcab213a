"""What the window and the commands say of non-answers."""

from collections.abc import Sequence

from rubricator.app.wording.phrases import count_of
from rubricator.core.review.non_answers import StockText

_NAMED, _LONGEST = 3, 40


def proposal(proposed: Sequence[StockText]) -> str:
    if not (count := sum(len(each.present) for each in proposed)):
        return ""
    commonest = sorted(proposed, key=lambda each: -len(each.present))[:_NAMED]
    named = ", ".join(f"“{' '.join(each.text[:_LONGEST].split())}” ({len(each.present):,})" for each in commonest)
    others = f" and {count_of(len(proposed) - _NAMED, 'other text')}" * (len(proposed) > _NAMED)
    seem = "seems to be a non-answer" if count == 1 else "seem to be non-answers"
    return f"{count_of(count, 'document')} {seem}: {named}{others}."


def outcome(gone: int, back: int) -> str:
    said = {f"Set aside {count_of(gone, 'non-answer')}.": gone, f"Brought back {count_of(back, 'document')}.": back}
    return " ".join(sentence for sentence, count in said.items() if count) or "Nothing was set aside or brought back."


def left_out_of_export(count: int) -> str:
    return f"The file leaves out {count_of(count, 'non-answer')}. Only your own table has every row." * bool(count)

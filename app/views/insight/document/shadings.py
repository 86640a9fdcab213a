"""The ways to shade an explained document, each with its legend, its scale and its figures."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from rubricator.app.settings.theme import label_colour, palette_colour
from rubricator.app.views.figures.colour_scale import ColourScale
from rubricator.app.widgets.legend import Entry
from rubricator.app.widgets.shading import (
    AGAINST,
    FOR,
    Shade,
    attention_shades,
    contribution_shades,
    standing_out,
    strongest_weight,
)
from rubricator.app.wording.explanations import ATTENTION, describe_contributions
from rubricator.core.domain.labels import Label
from rubricator.core.evaluation.explaining import Explanation
from rubricator.core.inference.evidence import WordWeight

CONTRIBUTION, SHARE_OF_ATTENTION = "Contribution, logits", "Share of the attention"


class Mode(StrEnum):
    CONTRIBUTIONS = "For and against"
    ATTENTION = "Attention"
    GLOBAL = "Global extractor's attention"
    LOCAL = "Category's attention"
    VECTORS = "The label's five vectors"

    def is_offered_by(self, explained: Explanation) -> bool:
        needed = {Mode.GLOBAL: "global_attention", Mode.LOCAL: "local_attention", Mode.VECTORS: "cosines"}
        return self not in needed or needed[self] in explained.prediction.details

    def words(self, explained: Explanation, label_id: int, rival_id: int | None = None) -> list[WordWeight]:
        """From the highest figure to the lowest."""
        if self is Mode.CONTRIBUTIONS:
            found = explained.prediction.contributions(label_id, rival_id)
            return found.words if found else []
        return explained.attention(label_id, {Mode.GLOBAL: "global", Mode.LOCAL: "local"}.get(self, ""))


@dataclass(frozen=True)
class Shading:
    title: str
    legend: list[Entry]
    scale: ColourScale
    about: str  # for the first model
    # For each model.
    words: list[list[WordWeight]]
    shades: list[list[Shade]]


def shading_of(mode: Mode, explained: Sequence[Explanation], label: Label, rival: Label | None) -> Shading:
    """Two models share one scale."""
    if mode is Mode.CONTRIBUTIONS:
        return _by_contributions(explained, label, rival)
    words, colour = [mode.words(each, label.id) for each in explained], label_colour(label)
    top = max((own[0].weight for own in words if own), default=1)
    about, legend = (
        ATTENTION.format(name=label.name),
        list[Entry]([(colour, f"Where the model looked for {label.name}")]),
    )
    shades = [attention_shades(explained[0].document.text, own, colour, top) for own in words]
    if mode is Mode.VECTORS:
        matched = [each.matched_vectors(label.id) for each in explained]
        shades = [
            [
                Shade(word.start, word.end, palette_colour(own.get(word.start, 0)), word.weight / top)
                for word in standing_out(each)
            ]
            for each, own in zip(words, matched, strict=True)
        ]
        used = sorted({number for own in matched for number in own.values()})
        legend = [(palette_colour(number), f"Vector {number + 1}") for number in used]
        about += " A word's colour says which of the label's vectors it is nearest to."
    return Shading(f"{mode}: {label.name}", legend, ColourScale(SHARE_OF_ATTENTION, top, colour), about, words, shades)


def _by_contributions(explained: Sequence[Explanation], label: Label, rival: Label | None) -> Shading:
    found = [each.prediction.contributions(label.id, rival.id if rival else None) for each in explained]
    top = max((strongest_weight(each) for each in found if each), default=1)
    names = f"{label.name} or {rival.name}" if rival else label.name
    return Shading(
        f"Why {label.name}, and not {rival.name}?" if rival else f"Words for and against {label.name}",
        [(FOR, f"For {label.name}"), (AGAINST, f"For {rival.name}" if rival else "Against it")],
        ColourScale(CONTRIBUTION, top, FOR, AGAINST),
        describe_contributions(found[0], label.name, rival.name if rival else "")
        if found[0]
        else f"This model has not learned {names}.",
        [each.words if each else [] for each in found],
        [contribution_shades(each, top) if each else [] for each in found],
    )

"""Bringing another copy's sentiments into a document."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from rubricator.core.domain.contributions import ContributionKind, Item, Ledger
from rubricator.core.domain.sentiment_answers import SentimentAnswer
from rubricator.core.store import changes
from rubricator.core.store.changes import Change


def merged_sentiments(
    document_id: int,
    held: Mapping[str, SentimentAnswer],
    theirs: Sequence[SentimentAnswer],
    mapping: Mapping[int, int | None],
    ledger: Ledger,
) -> list[Change]:
    """Of each annotator's answers that are not withdrawn, the later stands. `mapping` turns their labels into ours."""

    def in_force(answer: SentimentAnswer | None) -> SentimentAnswer | None:
        made = answer and ledger.get(Item(ContributionKind.SENTIMENT, answer.annotator), answer.made_at, answer.made_at)
        return answer if made and not ledger.is_withdrawn(made) else None

    offered, made = {each.annotator: each.relabelled(mapping.get) for each in theirs}, []
    for who in sorted(held.keys() | offered.keys()):
        before = held.get(who)
        after, new = in_force(before), in_force(offered.get(who))
        if new and not (after and after.made_at == new.made_at):
            new = replace(new, by_label={each: replace(given, entry_id=0) for each, given in new.by_label.items()})
            # Neither knew of the other, so the earlier keeps the labels that the later is silent on.
            earlier, later = sorted([after or new, new], key=lambda answer: answer.made_at)
            after = replace(later, by_label={**earlier.by_label, **later.by_label})
        if before != after and (before or (after and after.by_label)):
            made.append(changes.sentiments_changed(document_id, before, after))
    return made

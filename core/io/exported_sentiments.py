"""The sentiments that an export shows."""

from collections.abc import Collection, Mapping

from rubricator.core.domain.labels import LabelTree
from rubricator.core.formats.record import StatedSentiments
from rubricator.core.store.sentiments import LabelSentiment


def stated_sentiments(found: Mapping[int, LabelSentiment], shown: Collection[int], tree: LabelTree) -> StatedSentiments:
    """Of the labels that the row shows. The machine's stands only where no person gave one."""
    own = {tree.names(label_id): said for label_id, said in found.items() if label_id in shown and label_id in tree}
    return StatedSentiments(
        {path: said.given for path, said in own.items() if said.given},
        {path: said.by_machine for path, said in own.items() if said.by_machine and not said.given},
        tuple(sorted(path for path, said in own.items() if said.drawn_at_random)),
    )

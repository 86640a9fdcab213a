"""Labels that came into use only in a later file of one import, and so are unknown in the files before it."""

from collections import Counter
from collections.abc import Sequence

from rubricator.core.domain.labels import LabelPath

_FEWEST_EXPECTED = 5  # documents; a label that is expected so often is absent by chance in under 1% of files


def first_uses(files: Sequence[Counter[LabelPath]]) -> dict[LabelPath, int]:
    """From how often each file gives each label, those that the earlier files lack beyond chance, with their file.

    Files that have mostly other labels, such as one file for each class, say nothing of when a label came.
    """
    found, earlier = dict[LabelPath, int](), Counter[LabelPath]()
    for place, counts in enumerate(files):
        new = counts.keys() - earlier.keys()
        if 2 * len(new) <= len(counts):
            scale = earlier.total() / max(1, counts.total())
            found |= {path: place for path in new if counts[path] * scale >= _FEWEST_EXPECTED}
        earlier += counts
    return found

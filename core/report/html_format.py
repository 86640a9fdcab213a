"""A report as one HTML file, which loads nothing and runs nothing."""

import re
from collections.abc import Sequence
from typing import IO

from rubricator.core.report.blocks import Block, Chart, anchor_of
from rubricator.core.report.charts import as_image
from rubricator.core.util.progress import Progress, Step
from rubricator.core.util.templates import render


def write_html(out: IO[bytes], title: str, blocks: Sequence[Block], progress: Progress) -> None:
    drawings = {}
    for at, block in enumerate(blocks):
        progress(Step("Writing the report", at, len(blocks)))
        if isinstance(block, Chart):  # inside a page, a drawing needs no prologue and no namespaces
            opening, _, rest = ("<svg" + as_image(block.figure, "svg").decode().partition("<svg")[2]).partition(">")
            drawings[at] = re.sub(r' xmlns\S*="[^"]*"', "", opening) + ">" + rest
    kinds = [type(each).__name__ for each in blocks]
    out.write(
        render("report.html", title=title, blocks=blocks, kinds=kinds, drawings=drawings, anchor_of=anchor_of).encode(
            errors="replace"
        )
    )

"""Masking the words or the text that a figure takes from documents, before it is saved."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import QWidget

from rubricator.app.dialogs.progress import run_edit
from rubricator.app.dialogs.quotations import QuotationsDialog
from rubricator.app.session.session import Session
from rubricator.app.views.figures.files import choose_figure_file
from rubricator.app.views.figures.plots import Plot, Renamer
from rubricator.app.views.figures.shaded_text import MOST_CHARACTERS, ShadedText
from rubricator.app.wording.phrases import masking_note
from rubricator.core.domain.documents import Document
from rubricator.core.erasure.written_files import WrittenKind
from rubricator.core.privacy.details import Detail
from rubricator.core.privacy.masker import masked
from rubricator.core.redaction.masking import masker_for
from rubricator.core.util.progress import Progress, Step

_LEFT_OUT = "…"
_DOCUMENTS, _CHARACTERS = 10, 20_000  # that are read for each of the plot's names


def mask_when_saved(plot: Plot, session: Session, documents_of: Callable[[str], Sequence[int]]) -> None:
    """`documents_of` gives the documents that one of the plot's names was taken from."""

    def ask(then: Callable[[Renamer], object]) -> None:
        sources = {name: documents_of(name)[:_DOCUMENTS] for name in plot.names}

        def mask(progress: Progress) -> tuple[str, dict[str, str]]:
            masker, masked = masker_for(session.project, progress), dict[str, str]()
            for name, ids in sources.items():
                progress(Step("Looking for names", len(masked), len(sources)))
                masked[name] = masker.mask_words(name, session.project.documents.openings(ids, _CHARACTERS).values())
            return masking_note(masker.name_columns), masked

        run_edit(plot.window(), session.writes, "Save the chart", mask, lambda found: show(then, *found))

    def show(then: Callable[[Renamer], object], note: str, masked: dict[str, str]) -> None:
        def chosen(kept: dict[int, int]) -> None:
            shown = {name: text for place, (name, text) in enumerate(masked.items()) if place in kept}
            then(lambda name: shown.get(name, _LEFT_OUT))

        about = f"The chart shows the ticked words, which come from the documents. {note}"
        QuotationsDialog(
            plot.window(), "Save the chart", about, [(each, ()) for each in masked.values()], chosen
        ).open()

    plot.before_saving = ask


def save_masked_text(parent: QWidget, session: Session, document: Document, figure: ShadedText) -> None:
    """The person first sees the text as it will be saved."""
    window, project = parent.window(), session.project

    def find(progress: Progress) -> tuple[str, list[Detail]]:
        masker = masker_for(project, progress)
        return masking_note(masker.name_columns), masker.details(document.text[: 2 * MOST_CHARACTERS], document.meta)

    def show(note: str, details: list[Detail]) -> None:
        def save(path: Path) -> None:
            replace(figure, masked=details).save(path, parent.font().family())
            session.writes.submit(lambda _: project.note_written(path, WrittenKind.FIGURE))

        def chosen(kept: dict[int, int]) -> None:
            if kept:
                choose_figure_file(window, project, "Shaded document", save)

        shown = masked(document.text[:MOST_CHARACTERS], [each for each in details if each.start < MOST_CHARACTERS])
        cut = f" It ends after {MOST_CHARACTERS:,} characters." * (len(document.text) > MOST_CHARACTERS)
        about = f"The figure quotes this text.{cut} {note}"
        QuotationsDialog(window, "Save the figure", about, [(figure.title, [shown])], chosen).open()

    run_edit(window, session.writes, "Save the figure", find, lambda found: show(*found))

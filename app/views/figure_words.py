"""Masking the words that a figure takes from documents, before it is saved."""

from collections.abc import Callable, Sequence

from rubricator.app.dialogs.progress import run_edit
from rubricator.app.dialogs.quotations import QuotationsDialog
from rubricator.app.session.session import Session
from rubricator.app.views.plots import Plot
from rubricator.app.wording.phrases import masking_note
from rubricator.core.redaction.masking import masker_for
from rubricator.core.util.progress import Progress, Step

_LEFT_OUT = "…"
_DOCUMENTS, _CHARACTERS = 10, 20_000  # that are read for each of the plot's names


def mask_when_saved(plot: Plot, session: Session, documents_of: Callable[[str], Sequence[int]]) -> None:
    """`documents_of` gives the documents that one of the plot's names was taken from."""

    def ask() -> None:
        sources = {name: documents_of(name)[:_DOCUMENTS] for name in plot.names}

        def mask(progress: Progress) -> tuple[str, dict[str, str]]:
            masker, masked = masker_for(session.project, progress), dict[str, str]()
            for name, ids in sources.items():
                progress(Step("Looking for names", len(masked), len(sources)))
                masked[name] = masker.mask_words(name, session.project.documents.openings(ids, _CHARACTERS).values())
            return masking_note(masker.name_columns), masked

        run_edit(plot.window(), session.writes, "Save the chart", mask, lambda found: show(*found))

    def show(note: str, masked: dict[str, str]) -> None:
        def chosen(kept: dict[int, int]) -> None:
            shown = {name: text for place, (name, text) in enumerate(masked.items()) if place in kept}
            plot.choose_file(lambda name: shown.get(name, _LEFT_OUT))

        about = f"The chart shows the ticked words, which come from the documents. {note}"
        QuotationsDialog(
            plot.window(), "Save the chart", about, [(each, ()) for each in masked.values()], chosen
        ).open()

    plot.before_saving = ask

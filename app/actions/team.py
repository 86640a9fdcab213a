"""Working with others: handing out, handing back, and merging."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from rubricator.app.dialogs.files import choose_files, choose_folder, choose_new_file
from rubricator.app.dialogs.merge import run_merge
from rubricator.app.dialogs.messages import inform
from rubricator.app.dialogs.name import NameDialog
from rubricator.app.dialogs.progress import run_edit
from rubricator.app.dialogs.shares import SHARE_FILES, HandOutDialog, TakeBackDialog
from rubricator.app.session.session import Session
from rubricator.app.wording.phrases import export_summary, share_summary
from rubricator.core.formats.share_file import SHARE_SUFFIX
from rubricator.core.team import sharing


def hand_out(window: QWidget, session: Session) -> None:
    def done(shares: list[sharing.Share]) -> None:
        files = "\n".join(map(share_summary, shares))
        queues = "Your queues pass over these documents until they are answered, or until you take them back."
        inform(window, f"Send each colleague their file from {shares[0].file.parent}. {queues}\n\n{files}")

    dialog = HandOutDialog(window, session, session.project.documents.indexed_columns())
    dialog.written.connect(done)
    dialog.open()


def take_back(window: QWidget, session: Session) -> None:
    def found(counts: dict[str, int]) -> None:
        if counts:
            TakeBackDialog(window, session, counts).open()
        else:
            inform(window, "Every document that you handed out has been answered.")

    session.read(session.project.handed_out.by_colleague, found)


def hand_back(window: QWidget, session: Session) -> None:
    project = session.project

    def chosen(file: Path) -> None:
        def done(count: int) -> None:
            inform(window, f"{export_summary(count, file, None)} Send it to whoever merges the answers.")

        run_edit(window, session.writes, "Hand back", partial(sharing.hand_back, project, file), done)

    name = sharing.file_stem(f"{session.share_of or project.title} from {project.annotator}")
    choose_new_file(window, "Hand back your answers", name, SHARE_SUFFIX[1:], chosen)


def choose_files_to_merge(window: QWidget, session: Session) -> None:
    choose_files(window, "Merge returned shares", SHARE_FILES, partial(run_merge, window, session))


def choose_project_to_merge(window: QWidget, session: Session) -> None:
    choose_folder(window, "Merge another project's folder", lambda folder: run_merge(window, session, [folder]))


def choose_name(window: QWidget, session: Session) -> None:
    NameDialog(window, session).open()

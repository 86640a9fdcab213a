"""Editing the selected label: the questions asked first, and what is said afterwards."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from rubricator.app.dialogs.files import choose_new_file
from rubricator.app.dialogs.label import LabelDialog, LabelFields
from rubricator.app.dialogs.messages import ask
from rubricator.app.dialogs.picker import pick_label
from rubricator.app.dialogs.progress import run_edit
from rubricator.app.dialogs.split import SplitDialog
from rubricator.app.session.session import Session
from rubricator.app.wording.phrases import count_of
from rubricator.core.discovery.topic_draft import Scope
from rubricator.core.domain.reshaping import merging
from rubricator.core.formats.label_file import write_label_file
from rubricator.core.io.protected_files import refuse_protected
from rubricator.core.util.progress import Progress


def new_label(window: QWidget, session: Session) -> None:
    """It starts beside the selected label, or under it if that has children."""
    tree, selected = session.tree, session.review.selected_label
    parent_id = selected and (tree[selected].parent_id if tree.is_leaf(selected) else selected)

    def save(dialog: LabelDialog, fields: LabelFields) -> None:
        dialog.hold()
        session.labels.add(
            fields.name,
            fields.description or "",
            lambda _: dialog.accept(),
            dialog.refuse,
            guideline=fields.guideline or "",
        )

    LabelDialog(window, None, save, f"{tree.path(parent_id)}/" if parent_id else "").open()


def edit_label(window: QWidget, session: Session, label_id: int) -> None:
    def save(dialog: LabelDialog, fields: LabelFields) -> None:
        dialog.hold()
        session.writes.submit(
            lambda _: session.project.labels.change(label_id, **vars(fields)), lambda _: dialog.accept(), dialog.refuse
        )

    LabelDialog(window, session.tree[label_id], save).open()


def pick_or_create_label(window: QWidget, session: Session, title: str, chosen: Callable[[int], object]) -> None:
    def create(path: str) -> None:
        session.labels.add(path, "", lambda label: chosen(label.id), session.failed.emit)

    pick_label(window, title, session.tree, chosen, create=create)


def split_label(window: QWidget, session: Session, label_id: int) -> None:
    def split(dialog: SplitDialog, names: list[str]) -> None:
        dialog.hold()
        session.labels.split(label_id, names, dialog.accept, dialog.refuse)

    propose = None if session.is_blind else lambda: session.discover(Scope(under=label_id))
    SplitDialog(window, session.tree.path(label_id), split, propose).open()


def choose_parent(window: QWidget, session: Session, label_id: int) -> None:
    tree = session.tree
    move = partial(move_label, window, session, label_id)
    pick_label(
        window, f"Move {tree.path(label_id)} under", tree, move, without=tree.branch(label_id), none="The top level"
    )


def move_label(window: QWidget, session: Session, label_id: int, parent_id: int | None) -> None:
    if session.tree[label_id].parent_id != parent_id:
        _reshape(window, session, label_id, partial(session.project.labels.move, label_id, parent_id))


def merge_label(window: QWidget, session: Session, label_id: int) -> None:
    tree, labels = session.tree, session.project.labels
    path, children = tree.path(label_id), len(tree.children(label_id))

    def confirm(into_id: int, touched: int) -> None:
        into = tree.path(into_id)
        question = f"Merge {path} into {into}?\n\nThis touches {count_of(touched, 'document')}."
        if touched:
            question += (
                f" Those that carry {path} will carry {into} instead. Where only one of the two labels was refused and "
                f"the other is unknown, {into} will be unknown."
            )
        if children:
            question += f" {count_of(children, 'label')} will move under it."
        merge = partial(labels.merge, label_id, into_id)
        ask(window, f"{question} You can undo it.", {"&Merge": lambda: _reshape(window, session, into_id, merge)})

    def chosen(into_id: int) -> None:
        session.writes.submit(
            lambda _: labels.count_touched(merging(tree, label_id, into_id)), lambda count: confirm(into_id, count)
        )

    pick_label(window, f"Merge {path} into", tree, chosen, without=tree.branch(label_id))


def remove_label(window: QWidget, session: Session, label_id: int) -> None:
    tree, parent_id = session.tree, session.tree[label_id].parent_id
    labels, branch = session.project.labels, tree.branch(label_id)
    below = len(branch) - 1

    def remove(whole_branch: bool) -> None:
        _reshape(
            window,
            session,
            parent_id,
            lambda progress: labels.remove(label_id, whole_branch=whole_branch, progress=progress),
        )

    def confirm(own: int, whole: int) -> None:
        """The counts are of the label itself, and of its whole branch."""
        fate = f"keep its parent, {tree.path(parent_id)}" if parent_id else "lose it, and keep their other labels"
        question = (
            f"Remove {tree.path(label_id)}?\n\nIt is on {count_of(own, 'document')}{f', which {fate}' if own else ''}."
        )
        if below:
            question += (
                f" Under it are {count_of(below, 'label')}, and the whole branch is on {count_of(whole, 'document')}. "
                "If you remove only this label, those under it move up."
            )
            answers = {"Remove &only this label": lambda: remove(False), "Remove the &branch": lambda: remove(True)}
        else:
            answers = {"&Remove": lambda: remove(False)}
        ask(window, f"{question} You can undo it.", answers)

    session.writes.submit(
        lambda _: (labels.carriers([label_id]), labels.carriers(branch)), lambda counts: confirm(*counts)
    )


def export_labels(window: QWidget, session: Session) -> None:
    def write(path: Path) -> None:
        def work(_progress: object) -> None:
            refuse_protected(session.project, path)
            write_label_file(session.project.tree(), path)

        session.writes.submit(
            work,
            lambda _: session.status_message.emit(f"Wrote {count_of(len(session.tree), 'label')} to {path}."),
        )

    choose_new_file(window, "Export labels", f"{session.project.name} labels", "csv", write)


def _reshape(window: QWidget, session: Session, then_select: int | None, edit: Callable[[Progress], int]) -> None:
    def done(touched: int) -> None:
        session.review.select_label(then_select)
        if entry := session.state.undo:
            session.status_message.emit(f"Done: {entry.description}. That touched {count_of(touched, 'document')}.")

    run_edit(window, session.writes, "Labels", edit, done)

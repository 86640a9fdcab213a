"""What can be done to the documents in Browse."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from rubricator.app.actions.tree import pick_or_create_label
from rubricator.app.dialogs.column_filter import ColumnFilterDialog
from rubricator.app.dialogs.messages import ask
from rubricator.app.dialogs.picker import pick_among, pick_label
from rubricator.app.dialogs.progress import run_edit
from rubricator.app.session.session import Session
from rubricator.app.widgets.choices import Choice
from rubricator.app.wording.phrases import count_of
from rubricator.core.domain.filters import MODEL_ORDERS, ColumnFilter, Order
from rubricator.core.util.progress import Progress

_AS_MACHINE = "Accept as &machine labels"


def choose_order(window: QWidget, session: Session) -> None:
    columns: list[tuple[Order, str | None, str]] = [
        (order, None, order.capitalize())
        for order in Order
        if order is not Order.COLUMN and not (session.is_blind and order in MODEL_ORDERS)
    ]
    columns += [(Order.COLUMN, name, name) for name in session.browser.columns]
    choices = [
        Choice(
            {"order": order, "order_column": name, "descending": descending},
            title,
            "descending" if descending else "ascending",
        )
        for order, name, title in columns
        for descending in (False, True)
    ]
    pick_among(window, "Sort by", choices, lambda chosen: session.browser.change(**chosen))


def filter_by_column(window: QWidget, session: Session, place: int | None = None) -> None:
    """With `place`, it edits the filter that is there."""
    browser, filters = session.browser, session.browser.filter.column_filters

    def save(edited: ColumnFilter | None) -> None:
        at = len(filters) if place is None else place
        columns = (*filters[:at], *filter(None, [edited]), *filters[at + 1 :])
        browser.change(column=None, value="", whole_value=False, columns=columns)

    ColumnFilterDialog(window, browser.columns, None if place is None else filters[place], save).open()


def add_label(window: QWidget, session: Session) -> None:
    ids, bulk = session.browser.selected_ids(), session.project.bulk

    def add(label_id: int, replace_other: bool = False) -> None:
        spared = "already had a label" if session.single_label and not replace_other else "already had it"
        _run(
            window,
            session,
            ids,
            lambda progress: bulk.add_label(ids, label_id, replace_other=replace_other, progress=progress),
            spared,
        )

    def decide(label_id: int, others: int) -> None:
        if not others:
            add(label_id)
            return
        question = (
            f"{others:,} of the {count_of(len(ids), 'selected document')} already {'has' if others == 1 else 'have'} "
            "another label, and a document can have only one."
        )
        answers = {"&Keep their labels": lambda: add(label_id), "&Replace their labels": lambda: add(label_id, True)}
        ask(window, question, answers)

    def chosen(label_id: int) -> None:
        session.writes.submit(
            lambda _: bulk.count_with_another_label(ids, label_id) if session.single_label else 0,
            lambda others: decide(label_id, others),
        )

    pick_or_create_label(window, session, f"Add to {count_of(len(ids), 'document')}", chosen)


def remove_label(window: QWidget, session: Session) -> None:
    ids, bulk = session.browser.selected_ids(), session.project.bulk

    def chosen(label_id: int) -> None:
        _run(window, session, ids, lambda progress: bulk.remove_label(ids, label_id, progress), "did not have it")

    pick_label(window, f"Take off {count_of(len(ids), 'document')}", session.tree, chosen)


def accept_suggestions(window: QWidget, session: Session) -> None:
    ids, bulk = session.browser.selected_ids(), session.project.bulk

    def accept(*, checked: bool) -> None:
        edit = partial(bulk.accept_suggestions if checked else bulk.accept_as_machine_labels, ids)
        _run(window, session, ids, edit, "had an answer or no new suggestion", teaches=checked)

    if len(ids) == 1:
        accept(checked=True)
        return
    question = (
        f"Accept the model's suggestions for {count_of(len(ids), 'document')}?\n\n"
        "Machine labels are marked as the model's work, and no model learns from them.\n\n"
        "Choose “I checked them” only if you have read every one. They then count as your own answers, "
        "and the model learns from them. Unread guesses would make its quality look better than it is."
    )
    answers = {_AS_MACHINE: partial(accept, checked=False), "I &checked them": partial(accept, checked=True)}
    ask(window, question, answers, default=_AS_MACHINE)


def delete_documents(window: QWidget, session: Session) -> None:
    ids, bulk = session.browser.selected_ids(), session.project.bulk

    def delete() -> None:
        _run(window, session, ids, lambda progress: bulk.delete(ids, progress), "", teaches=False)

    rows = " Their rows leave the other questions too." * session.has_several_questions
    question = (
        f"Delete {count_of(len(ids), 'document')} from the project?{rows} You can undo it, so the project's files keep "
        "the text. To remove it from them too, choose Browse ▸ Erase the selected for good."
    )
    ask(window, question, {"&Delete": delete})


def _run(
    window: QWidget,
    session: Session,
    ids: list[int],
    edit: Callable[[Progress], int],
    spared: str,
    *,
    teaches: bool = True,
) -> None:
    def done(changed: int) -> None:
        entry = session.state.undo
        outcome = f"Done: {entry.description}." if changed and entry else "Nothing changed."
        session.status_message.emit(
            f"{outcome} {len(ids) - changed:,} {spared}." if spared and changed < len(ids) else outcome
        )
        session.training.corrected(changed if teaches else 0)

    run_edit(window, session.writes, "Documents", edit, done)

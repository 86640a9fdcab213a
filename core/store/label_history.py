"""The values that each label's fields have had, from the journal and from merges."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, select

from rubricator.core.formats.share_file import Event
from rubricator.core.store.changes import Change
from rubricator.core.store.question_scope import of_question
from rubricator.core.store.reconciling import FIELDS, LabelHistory
from rubricator.core.store.rows import read_setting, read_tree, write_setting
from rubricator.core.store.schema import journal, journal_changes, label_pasts

UNDONE = "undone_label_edits"  # a setting: when each was made, and the label before and after it


def note_undone(connection: Connection, made_at: str, taken_back: Sequence[Change]) -> None:
    """A colleague may have heard of the edit, and it must not come back from them as news."""
    if edits := [[made_at, each.after, each.before] for each in taken_back if each.kind == "label" and each.before]:
        earlier = read_setting(connection, UNDONE) or []
        write_setting(connection, UNDONE, [*(each for each in earlier if each not in edits), *edits])


def stored_pasts(connection: Connection) -> dict[str, Any]:
    return dict(connection.execute(select(*label_pasts.c["uid", "past"]).where(of_question(label_pasts))).all())


def read_history(connection: Connection) -> LabelHistory:
    query = select(journal.c.id, journal.c.created_at, *journal_changes.c["kind", "before", "after"]).join(journal)
    on_labels = query.where(
        ~journal.c.undone, of_question(journal_changes), journal_changes.c.kind.in_(["label", "label_past"])
    )
    rows = connection.execute(on_labels.order_by(journal_changes.c.id)).all()
    merges, edits = {row.id for row in rows if row.kind == "label_past"}, [row for row in rows if row.kind == "label"]
    today = [vars(label) for label in read_tree(connection)]
    states = [*(state for row in edits for state in (row.before, row.after) if state), *today]
    undone = read_setting(connection, UNDONE) or []
    states += [after for _, _, after in undone]
    uids = {state["id"]: state["uid"] for state in states}

    def value(state: dict[str, Any], name: str) -> str:
        return str(uids.get(state["parent_id"], "") if name == "parent" else state.get(name, ""))

    events: dict[str, dict[str, set[Event]]] = defaultdict(lambda: defaultdict(set))
    for uid, past in stored_pasts(connection).items():
        for name, told in past.items():
            events[uid][name].update(map(tuple, told))
    for state in states:
        for name in FIELDS:
            events[state["uid"]][name] = events[state["uid"]][name] or {("", value(state, name))}
    made_here = {
        (row.after["uid"], name, (row.created_at, value(row.after, name)))
        for row in edits
        for name in FIELDS
        if row.id not in merges and row.before and row.after and value(row.before, name) != value(row.after, name)
    }
    taken_back = {
        (after["uid"], name, (made_at, value(after, name)))
        for made_at, before, after in undone
        for name in FIELDS
        if before and value(before, name) != value(after, name)
    }
    for uid, name, event in made_here | taken_back:
        events[uid][name].add(event)
    pasts = {uid: {name: sorted(told) for name, told in past.items()} for uid, past in events.items()}
    return LabelHistory(pasts, made_here, {uid: label_id for label_id, uid in uids.items()})

"""How many documents are in each state, and how many have each status. Triggers keep the counts."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from sqlalchemy import Connection, delete, func, insert, select

from rubricator.core.domain.deciders import UNTOUCHED, LabelSource, Status
from rubricator.core.domain.documents import State
from rubricator.core.store.question_scope import in_every_question, of_question
from rubricator.core.store.rows import PRESENT
from rubricator.core.store.schema import documents, statuses, tallies

_IS_PRESENT = "(SELECT NOT removed FROM documents WHERE id = {}.document_id)"
_ADD = (
    "INSERT INTO tallies SELECT {0}.question_id, {2}, {1} {3} ON CONFLICT DO UPDATE SET count = count + excluded.count;"
)
_TRIGGERS = {
    "document_added": (
        "INSERT ON documents",
        "UPDATE tallies SET count = count + 1 "
        "WHERE question_id = new.question_id AND name = new.state AND NOT new.removed;",
    ),
    "question_added": (
        "INSERT ON questions",
        f"INSERT OR IGNORE INTO tallies VALUES (new.id, '{State.UNSEEN}', 0);",
    ),
    "document_changed": (
        "UPDATE OF removed, state ON documents",
        _ADD.format("old", -1, "old.state", "WHERE NOT old.removed")
        + _ADD.format("new", 1, "new.state", "WHERE NOT new.removed")
        + _ADD.format(
            "new",
            "old.removed - new.removed",
            "status",
            "FROM statuses WHERE old.removed != new.removed AND document_id = new.id",
        ),
    ),
    "status_added": ("INSERT ON statuses", _ADD.format("new", 1, "new.status", f"WHERE {_IS_PRESENT.format('new')}")),
    "status_removed": (
        "DELETE ON statuses",
        _ADD.format("old", -1, "old.status", f"WHERE {_IS_PRESENT.format('old')}"),
    ),
}
_COUNTERS = select(*tallies.c["name", "count"]).where(of_question(tallies), tallies.c.count != 0)


@dataclass(frozen=True)
class Counts:
    documents: int = 0
    reviewed: int = 0  # people have decided some label, in whatever way
    skipped: int = 0
    by_status: Mapping[Status, int] = field(default_factory=dict, hash=False)

    def having(self, wanted: Status, but_not: Status = Status(0)) -> int:  # noqa: B008 (it cannot change)
        return sum(count for status, count in self.by_status.items() if wanted in status and not status & but_not)

    def of(self, *sources: LabelSource | None) -> int:
        """Each document has one source, or none."""
        return sum(count for status, count in self.by_status.items() if status.source in sources)

    @property
    def read(self) -> int:
        """Only these are answers, for any figure."""
        return self.having(Status.READ, but_not=Status.COPY)

    @property
    def examples(self) -> int:
        """The reviewed documents that a model can learn from."""
        return self.reviewed - self.copies

    @property
    def copies(self) -> int:
        """Those that took the answer to another document."""
        return self.having(Status.COPY)

    @property
    def machine_labelled(self) -> int:
        return self.having(Status.MACHINE_LABEL)

    @property
    def unfinished(self) -> int:
        """By people."""
        return self.having(Status.UNFINISHED)

    @property
    def open(self) -> int:
        return self.having(Status.OPEN)

    @property
    def no_label_fits(self) -> int:
        return sum(count for status, count in self.by_status.items() if status.no_label_fits)


def read_counts(connection: Connection) -> Counts:
    tally = read_counters(connection)
    total = sum(tally[state] for state in State)
    by_status = {Status(int(name)): count for name, count in tally.items() if name.isdigit()}
    if untouched := total - sum(by_status.values()):
        by_status[UNTOUCHED] = untouched
    return Counts(total, tally[State.REVIEWED], tally[State.SKIPPED], by_status)


def read_counters(connection: Connection) -> dict[str, int]:
    return _with_every_state(dict(connection.execute(_COUNTERS).all()))


def count_afresh(connection: Connection) -> dict[str, int]:
    by_state = select(documents.c.state, func.count()).where(PRESENT).group_by(documents.c.state)
    removed = select(documents.c.id).where(documents.c.removed)
    by_status = select(statuses.c.status, func.count()).where(
        of_question(statuses), statuses.c.document_id.not_in(removed)
    )
    both = (*connection.execute(by_state), *connection.execute(by_status.group_by(statuses.c.status)))
    return _with_every_state({str(name): count for name, count in both})


def _with_every_state(counted: dict[str, int]) -> dict[str, int]:
    return {state.value: 0 for state in State} | counted


def stop_counting(connection: Connection) -> None:
    """For a migration, which could not rebuild a table that a trigger names. Older formats had other triggers."""
    for name in connection.exec_driver_sql("SELECT name FROM sqlite_master WHERE type = 'trigger'").scalars().all():
        connection.exec_driver_sql(f"DROP TRIGGER {connection.dialect.identifier_preparer.quote(name)}")


def start_counting(connection: Connection) -> None:
    connection.execute(delete(tallies))
    for question_id in in_every_question(connection):
        counted = [{"name": name, "count": count} for name, count in count_afresh(connection).items()]
        connection.execute(insert(tallies).values(question_id=question_id), counted)
    for name, (event, statements) in _TRIGGERS.items():
        connection.exec_driver_sql(f"CREATE TRIGGER {name} AFTER {event} BEGIN {statements} END")

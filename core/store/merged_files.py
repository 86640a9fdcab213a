"""The hand-backs that the project has taken in, whether as themselves or through a later one of the same project."""

from sqlalchemy import Connection, exists, func, select

from rubricator.core.formats.share_file import ShareHeader
from rubricator.core.store.journal import CONCERNS_QUESTION
from rubricator.core.store.rows import read_setting, write_setting
from rubricator.core.store.schema import journal

_MERGED = "merged_hand_backs"  # a setting: by id, the newest journal entry at the time; undoing that forgets the file


def is_merged(connection: Connection, hand_back_id: str) -> bool:
    entry_id = (read_setting(connection, _MERGED) or {}).get(hand_back_id)
    stands = exists().where(journal.c.id == entry_id, ~journal.c.undone)
    return entry_id is not None and (not entry_id or bool(connection.scalar(select(stands))))


def note_merged(connection: Connection, head: ShareHeader) -> None:
    entry_id = connection.scalar(select(func.max(journal.c.id)).where(~journal.c.undone, CONCERNS_QUESTION)) or 0
    if new := [each for each in (*head.replaces, head.id) if each and not is_merged(connection, each)]:
        write_setting(connection, _MERGED, (read_setting(connection, _MERGED) or {}) | dict.fromkeys(new, entry_id))

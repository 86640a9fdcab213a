"""What is kept of erased rows, so that no import and no merge brings one back."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple, Self

from sqlalchemy import Connection, select

from rubricator.core.privacy.row_keys import RowContent
from rubricator.core.store.rows import read_setting, write_setting
from rubricator.core.store.salt import SALT
from rubricator.core.store.schema import erased_keys

ERASURES = "erasures"  # a setting: how many erasures have removed documents


class KeyStrength(IntEnum):
    """What it shows that a row has a key."""

    NONE = 0  # as with the id 17
    IN_A_REPEAT = 1  # it is the erased row if its file repeats that row's import, as with "good" and five stars
    PROOF = 2


class ErasedKey(NamedTuple):
    digest: int
    row_id: int
    import_id: int
    strength: int


@dataclass(frozen=True)
class ErasedKeys:
    salt: str
    by_digest: dict[int, list[ErasedKey]]
    erasures: int

    @classmethod
    def read(cls, connection: Connection) -> Self:
        by_digest = defaultdict(list)
        for row in connection.execute(select(erased_keys)):
            by_digest[row.digest].append(ErasedKey(*row))
        return cls(read_setting(connection, SALT) or "", dict(by_digest), count_erasures(connection))

    def __bool__(self) -> bool:
        return bool(self.by_digest)

    def all(self) -> list[ErasedKey]:
        return [key for keys in self.by_digest.values() for key in keys]

    def digests(self, content: RowContent, least: KeyStrength = KeyStrength.IN_A_REPEAT) -> list[int]:
        """Those of its keys that an erased row has at that strength or more."""
        return [each for each in content.keys(self.salt) if self._strongest.get(each, -1) >= least]

    def is_in_a_share(self, content: RowContent) -> bool:
        """A share comes from this project, so an id with its text is enough."""
        return content.keys(self.salt).id_and_text in self.by_digest or bool(self.digests(content, KeyStrength.PROOF))

    @cached_property
    def _strongest(self) -> dict[int, int]:
        return {digest: max(key.strength for key in keys) for digest, keys in self.by_digest.items()}

    def copy_to(self, connection: Connection) -> None:
        """To a backup, which must keep the same rows out once it is restored."""
        if self:
            write_setting(connection, SALT, self.salt)
            write_setting(connection, ERASURES, self.erasures)
            save_keys(connection, self.all())


def keys_of(
    content: RowContent, salt: str, row_id: int, import_id: int, *, has_own_id: bool, has_telling_text: bool
) -> Iterable[ErasedKey]:
    """Without `has_own_id`, the id is the project's number for the document, which only our own files have."""
    has_telling_id = has_own_id and content.has_telling_id
    strengths = (
        KeyStrength.PROOF if has_telling_id else KeyStrength.IN_A_REPEAT,
        KeyStrength.PROOF if content.has_telling_cell else KeyStrength.NONE if has_own_id else KeyStrength.IN_A_REPEAT,
        KeyStrength.PROOF if has_telling_text else KeyStrength.NONE,
        KeyStrength.IN_A_REPEAT if has_telling_id else KeyStrength.NONE,
    )
    pairs = zip(content.keys(salt), strengths, strict=True)
    return (ErasedKey(digest, row_id, import_id, int(strength)) for digest, strength in pairs if digest)


def save_keys(connection: Connection, keys: Sequence[ErasedKey]) -> None:
    if keys:
        connection.exec_driver_sql("INSERT OR REPLACE INTO erased_keys VALUES (?, ?, ?, ?)", list(map(tuple, keys)))


def count_erasures(connection: Connection) -> int:
    return int(read_setting(connection, ERASURES) or 0)

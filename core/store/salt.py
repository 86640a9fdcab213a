"""The project's secret for salted hashes. It is in no share and no export."""

import secrets

from sqlalchemy import Connection

from rubricator.core.store.rows import read_setting, write_setting

SALT = "salt"  # a setting


def ensure_salt(connection: Connection) -> str:
    if not (salt := read_setting(connection, SALT)):
        write_setting(connection, SALT, salt := secrets.token_hex(16))
    return str(salt)

"""No test cuts the power, so this process does not wait for the disk. Those that it starts still do."""

import pytest

from rubricator.core.store import database


@pytest.fixture(scope="session", autouse=True)
def unsynced_disk():
    open_engine = database.open_engine
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(database, "open_engine", lambda path, *pragmas: open_engine(path, *pragmas, "synchronous=OFF"))
        yield

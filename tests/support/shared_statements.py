"""Every test's projects share their compiled SQL, which each new engine would otherwise compile again."""

from functools import partial

import pytest
from sqlalchemy import create_engine


class _ForAnyEngine(dict):
    """SQLAlchemy begins each key with the engine's own dialect, and ours are all alike."""

    def get(self, key):
        return super().get(key[1:])

    def __setitem__(self, key, compiled):
        super().__setitem__(key[1:], compiled)


@pytest.fixture(scope="session", autouse=True)
def shared_statements():
    sharing = partial(create_engine, execution_options={"compiled_cache": _ForAnyEngine()})
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("rubricator.core.store.database.create_engine", sharing)
        yield

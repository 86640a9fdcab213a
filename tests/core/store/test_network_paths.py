import os
import sys
from pathlib import Path, PurePosixPath, PureWindowsPath

import pytest
from corpus import add, messages

from rubricator.core.project import Project
from rubricator.core.store.backups import back_up, list_backups, restore, sqlite_uri


@pytest.mark.parametrize(
    ("path", "uri"),
    [
        (PureWindowsPath(r"\\server\team\a #1.db"), "file:////server/team/a%20%231.db"),
        (PureWindowsPath(r"C:\projects\a.db"), "file:///C:/projects/a.db"),
        (PurePosixPath("/projects/a?.db"), "file:///projects/a%3F.db"),
    ],
)
def test_a_uri_for_sqlite_names_no_host(path, uri):
    assert sqlite_uri(path) == uri


@pytest.mark.skipif("WINEPREFIX" not in os.environ or sys.platform != "win32", reason="Only Wine has a server to hand.")
def test_a_project_on_a_server_is_backed_up_and_restored(project):
    add(project, messages(5))
    project.close()
    folder = Path(r"\\server\root", *project.folder.parts[1:])  # .ci/windows shares the system drive under that name
    back_up(database := folder / project.database.path.name)
    (backup,) = list_backups(database)
    assert backup.counts() == (5, 5)
    restore(database, backup)
    with Project.open(folder) as restored:
        assert restored.documents.counts().documents == 5


def test_every_connection_asks_macos_to_flush_the_drive(project):
    with project.database.write() as connection:
        assert connection.exec_driver_sql("PRAGMA fullfsync").scalar() == 1

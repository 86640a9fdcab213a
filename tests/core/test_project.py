import shutil
import sqlite3
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from corpus import add, contents, messages

from rubricator.core.project import Project
from rubricator.core.store import migrations
from rubricator.core.store.schema import metadata
from rubricator.core.util.errors import RubricatorError

REBUILD_DOCUMENTS = """
import sqlalchemy as sa
from alembic import op

revision = "9000"
down_revision = "{head}"

def upgrade():
    with op.batch_alter_table("documents", recreate="always") as table:
        table.add_column(sa.Column("extra", sa.Text))
    {ending}
"""


def test_the_migrations_build_todays_schema(project):
    assert ScriptDirectory(str(migrations.SCRIPTS)).get_current_head() == migrations.HEAD
    options = {"include_name": lambda name, *_: not (name or "").startswith("search_index")}  # FTS5 lays out its own
    with project.database.read() as connection:
        assert compare_metadata(MigrationContext.configure(connection, opts=options), metadata) == []


@pytest.fixture
def later_release(tmp_path, monkeypatch):
    def install(ending=""):
        scripts = shutil.copytree(migrations.SCRIPTS, tmp_path / "scripts")
        (scripts / "versions" / "later.py").write_text(REBUILD_DOCUMENTS.format(head=migrations.HEAD, ending=ending))
        monkeypatch.setattr(migrations, "SCRIPTS", scripts)
        monkeypatch.setattr(migrations, "HEAD", "9000")

    return install


def test_a_migration_that_rebuilds_a_table_keeps_every_decision(project, later_release):
    add(project, messages(5))
    before = contents(project)
    project.close()
    later_release()
    with Project.open(project.folder) as migrated:
        assert contents(migrated) == before
    assert len(list((project.folder / "backups").glob("*.db"))) == 1


def test_a_migration_that_breaks_references_is_rolled_back(project, later_release):
    add(project, messages(5))
    before = contents(project)
    later_release('op.execute("DELETE FROM documents")')
    with pytest.raises(RubricatorError, match="left as it was"):
        Project.open(project.folder)
    assert contents(project) == before


def test_a_project_from_a_newer_version_is_refused_untouched(project):
    project.close()
    database = project.folder / "project.db"
    with closing(sqlite3.connect(database)) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")
    before = database.read_bytes()
    with pytest.raises(RubricatorError, match="newer Rubricator"):
        Project.open(project.folder)
    assert database.read_bytes() == before


@pytest.mark.parametrize(
    ("content", "message"), [(None, "holds no project.db"), (b"", "not a Rubricator"), (b"x" * 999, "not a database")]
)
def test_a_folder_that_is_no_project(tmp_path, content, message):
    if content is not None:
        (tmp_path / "project.db").write_bytes(content)
    with pytest.raises(RubricatorError, match=message):
        Project.open(tmp_path)


def test_creating_never_touches_what_is_there_and_leaves_nothing_if_it_fails(tmp_path, project):
    with pytest.raises(RubricatorError, match="already a project"):
        Project.create(project.folder)
    with pytest.raises(RubricatorError, match="not an empty folder"):
        Project.create(tmp_path)
    with pytest.raises(RubricatorError, match="labels at most"):
        Project.create(tmp_path / "big", labels={(str(number),): "" for number in range(10_001)})
    assert not (tmp_path / "big").exists()


def test_a_path_with_url_characters(tmp_path):
    folder = tmp_path / "100%20 #1 é"
    Project.create(folder).close()
    with Project.open(folder) as project:
        assert project.status()["documents"] == 0

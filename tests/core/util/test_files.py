import subprocess
import sys

from corpus import add, messages

from rubricator.core.io.exporting import export_file
from rubricator.core.project import Project
from rubricator.core.store.backups import back_up, list_backups
from rubricator.core.util.files import replacing


def die_in(function, statement):
    """Runs the statement in a process that ends without cleaning up, straight after a call of that function."""
    module = function.rpartition(".")[0]
    script = f"""
import os, pathlib, {module}
from rubricator.core.io.exporting import export_file
from rubricator.core.project import Project
from rubricator.core.store.backups import list_backups, restore
real = {function}
{function} = lambda *arguments: (real(*arguments), os._exit(9))
{statement}
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 9


def drafts(folder):
    return list(folder.rglob("*.part*"))


def test_the_draft_of_a_killed_export_goes_with_the_next_but_a_running_one_stays(project, tmp_path):
    add(project, messages(5))
    target = tmp_path / "out.csv"
    die_in("os.fsync", f"export_file(Project.open({str(project.folder)!r}), pathlib.Path({str(target)!r}))")
    assert len(drafts(tmp_path)) == 1 and not target.exists()
    with replacing(tmp_path / "other.txt") as running:
        running.write_text("half")
        export_file(project, target)
        assert drafts(tmp_path) == [running]


def test_a_killed_restore_leaves_no_draft_and_no_half_written_backup(project):
    add(project, messages(5))
    database = project.database.path
    back_up(database)
    project.close()
    die_in("shutil.copyfile", f"restore(path := pathlib.Path({str(database)!r}), list_backups(path)[0])")
    assert drafts(project.folder) and len(list_backups(database)) == 1
    with Project.open(project.folder) as reopened:
        assert reopened.documents.counts().documents == 5
    assert not drafts(project.folder)

"""Files that nothing may be written over: those that were imported, and those of any project."""

import zipfile
from contextlib import suppress
from pathlib import Path

from rubricator.core.erasure.erasing import UNFINISHED_NAME
from rubricator.core.erasure.written_files import WRITTEN_NAME
from rubricator.core.formats.assigned_columns import COUNTS_SHEET, DOCUMENTS_SHEET
from rubricator.core.project import DATABASE_NAME, Project, is_project
from rubricator.core.store.backups import BACKUPS_FOLDER
from rubricator.core.store.imported_files import was_imported
from rubricator.core.util.errors import RubricatorError, explain_os_errors
from rubricator.core.util.locks import LOCKS_FOLDER

_PROJECTS_OWN = ("models", "cache", "encoder", BACKUPS_FOLDER, LOCKS_FOLDER, WRITTEN_NAME, UNFINISHED_NAME)


def refuse_protected(project: Project, target: Path) -> None:
    """To be called before the work that would write to the target."""
    with explain_os_errors(f"write {target}"):
        path = target.resolve()
        for part in (path, *path.parents):
            name = part.name.casefold()
            if (name.startswith(DATABASE_NAME) or name in _PROJECTS_OWN) and is_project(part.parent):
                raise RubricatorError(
                    f"{target} belongs to the project {part.parent.name}, so nothing was written. Choose another name."
                )
        if not path.is_file():
            return
        with project.database.read() as connection:
            is_source = was_imported(connection, path)
        if is_source:
            raise RubricatorError(
                f"{target} was imported into this project, and is never written over. Choose another name."
            )
        if (sheets := _count_own_sheets(path)) > 1:
            raise RubricatorError(
                f"{target} is a workbook of {sheets} sheets, which would all be lost. Choose another name."
            )


def _count_own_sheets(file: Path) -> int:
    """Every workbook that we write has one, beside the counts that come with a table."""
    with suppress(zipfile.BadZipFile, NotImplementedError, ValueError, KeyError), zipfile.ZipFile(file) as archive:
        count = sum(name.rpartition("/")[0] == "xl/worksheets" and name[-1] != "/" for name in archive.namelist())
        listing = archive.read("xl/workbook.xml") if count == 2 else b""
        return count - all(f'name="{name}"'.encode() in listing for name in (DOCUMENTS_SHEET, COUNTS_SHEET))
    return 0

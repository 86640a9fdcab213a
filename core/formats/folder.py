"""A folder or a zip archive of files. Its document files are the rows of one table."""

import os
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, TypeVar

from rubricator.core.domain.labels import format_path
from rubricator.core.formats import READER_SUFFIXES, READERS, reader_name, transcript_format
from rubricator.core.formats.cells import OneLabel
from rubricator.core.formats.input_file import InputFile, open_zip
from rubricator.core.formats.read_options import ReadOptions
from rubricator.core.formats.record import Row, RowProblem, Rows, Table
from rubricator.core.util.errors import Message, Remedy, RubricatorError, explain_os_errors

T = TypeVar("T")

FOLDER = "folder"
_NOT_THE_USERS = ("__macosx", "thumbs.db", "desktop.ini")
Member = InputFile | RowProblem


def files_in_folder(folder: Path) -> list[Member]:
    """Hidden files are left out, and links to folders are not followed."""
    found: list[Member] = []

    def unreadable(error: OSError) -> None:
        found.append(
            RowProblem(0, f"cannot be read ({error.strerror})", str(error.filename).encode(errors="replace").decode())
        )

    for parent, folders, names in os.walk(folder, onerror=unreadable):
        folders[:] = sorted(filter(_is_the_users, folders))
        for path in (Path(parent, name) for name in sorted(filter(_is_the_users, names))):
            name = path.relative_to(folder).as_posix()
            try:
                found.append(InputFile.at(path, name))
            except RubricatorError as error:
                found.append(
                    RowProblem(0, str(error).encode(errors="replace").decode(), name.encode(errors="replace").decode())
                )
    return found


def files_in_archive(path: Path) -> list[Member]:
    """Nothing is unpacked to disk, so a member's name is only a name. A folder around everything is left out of it."""
    with explain_os_errors(f"read {path}"), path.open("rb") as stored:
        open_zip(path.name, stored)
        archive = zipfile.ZipFile(path)  # it closes itself once no file of it is in use

    @contextmanager
    def open_member(member: zipfile.ZipInfo) -> Iterator[IO[bytes]]:
        try:
            content = archive.open(member)
        except (RuntimeError, NotImplementedError) as error:
            raise RubricatorError(
                f"{member.filename} is locked or packed unusually. Unpack {path.name} yourself."
            ) from error
        with content:
            yield content

    named = ((PurePosixPath(_name_of(each).replace("\\", "/").lstrip("/")).parts, each) for each in archive.infolist())
    members = sorted(
        ((parts, each) for parts, each in named if not each.is_dir() and parts and all(map(_is_the_users, parts))),
        key=lambda pair: pair[0],
    )
    wrapped = len({parts[0] for parts, _ in members}) == 1 and all(len(parts) > 1 for parts, _ in members)
    return [InputFile("/".join(parts[wrapped:]), each.file_size, partial(open_member, each)) for parts, each in members]


def holds_documents(member: Member) -> bool:
    """Files of no known kind count too, so that each is reported in its place."""
    return isinstance(member, RowProblem) or not any(
        member.suffix in reader.suffixes for reader in READERS.values() if not reader.holds_documents
    )


def documents_table(members: list[Member], options: ReadOptions) -> Table:
    def rows_of(file: InputFile) -> Rows:
        # Corpora often keep plain text in files with no ending, or with numbers for names.
        plain = not file.suffix[1:].strip("0123456789")
        name = "text" if plain or (options.format and file.suffix not in READER_SUFFIXES) else reader_name(file)
        name = reader_name(file, options.format) if options.format and name == "text" else name
        parents = PurePosixPath(file.name).parent.parts
        place = {FOLDER: OneLabel(format_path(parents))} if parents else {}
        for row in READERS[name].read(file, options).rows():
            if isinstance(row, RowProblem):
                yield replace(row, file=file.name)
            else:
                number = 0 if "id" in row.cells else row.number
                yield Row(number, {"id": f"{file.name}:{number}"} | row.cells | place, file.name)

    def rows() -> Rows:
        for member in members:
            yield from [member] if isinstance(member, RowProblem) else guarded(member.name, partial(rows_of, member))

    nested = any(isinstance(member, InputFile) and "/" in member.name for member in members)
    note = Message("Subfolders are read as labels. If they are not labels, leave them out.", Remedy.READ_NO_LABELS)
    notes: list[str] = [note] * (nested and options.label_columns is None)
    if any(isinstance(member, InputFile) and member.suffix in transcript_format.SUFFIXES for member in members):
        notes.append(transcript_format.NOTE)
    return Table(
        ["id", "text", *([FOLDER] if nested else [])],
        rows,
        length=len(members),
        text_columns=("text",),
        label_columns=(FOLDER,) if nested else (),
        has_sure_ids=True,
        notes=tuple(notes),
    )


def guarded(name: str, read: Callable[[], Iterator[T]]) -> Iterator[T | RowProblem]:
    """One bad file never sinks the others."""
    try:
        yield from read()
    except RubricatorError as error:
        yield RowProblem(0, Message(str(error), error.remedy), name)


def _name_of(member: zipfile.ZipInfo) -> str:
    """macOS writes UTF-8 names without saying so."""
    with suppress(UnicodeError):
        return member.filename.encode("cp437").decode()
    return member.filename


def _is_the_users(name: str) -> bool:
    return name == ".." or not (name.startswith((".", "~$")) or name.lower() in _NOT_THE_USERS)

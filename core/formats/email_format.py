"""E-mail: one message, or a mailbox of them. The text is the subject and the body, without attachments."""

import email
import email.policy
import mailbox
import shutil
import tempfile
from contextlib import closing
from email.message import Message
from pathlib import Path

import chardet

from rubricator.core.errors import RubricatorError
from rubricator.core.formats.columns import ReadOptions
from rubricator.core.formats.html_format import visible_text
from rubricator.core.formats.input_file import InputFile, unreadable_as
from rubricator.core.formats.record import Row, RowProblem, Rows, Table
from rubricator.core.formats.text_format import one_document

_HEADERS = ("from", "to", "date")


def read(file: InputFile, options: ReadOptions) -> Table:
    cells = _cells(file, file.read_whole())
    return one_document(file, cells.pop("text"), None, (), **cells)


def read_mailbox(file: InputFile, options: ReadOptions) -> Table:
    def rows() -> Rows:
        with tempfile.TemporaryDirectory() as scratch:  # the library opens only a path, and for writing
            with file.open() as content, (copy := Path(scratch) / "mailbox").open("wb") as out:
                shutil.copyfileobj(content, out)
            with closing(mailbox.mbox(copy)) as box:
                for number, key in enumerate(box.iterkeys(), 1):
                    try:
                        yield Row(number, _cells(file, box.get_bytes(key)))
                    except RubricatorError as error:
                        yield RowProblem(number, str(error))

    return Table(["text", *_HEADERS], rows, label_columns=())


def _cells(file: InputFile, content: bytes) -> dict[str, str]:
    with unreadable_as("an e-mail", file):
        message = email.message_from_bytes(content, policy=email.policy.default)
        inline = [
            part for part in message.walk() if part.get_content_type() == "text/plain" and not part.is_attachment()
        ]
        text = "\n".join(map(_decoded, inline)).replace("\r\n", "\n")
        if not text.strip() and (page := message.get_body(("html",))):
            text = visible_text(_decoded(page))
        cells = {"text": f"{message.get('subject', '')}\n{text.strip()}".strip()}
        cells |= {name: str(message[name]) for name in _HEADERS if name in message}
    return {name: cell.encode(errors="replace").decode() for name, cell in cells.items()}


def _decoded(part: Message) -> str:
    payload = part.get_payload(decode=True)
    assert isinstance(payload, bytes)
    charset = part.get_content_charset("").replace("windows-", "cp") or chardet.detect(payload)["encoding"]
    return payload.decode(charset or "utf-8", "replace")

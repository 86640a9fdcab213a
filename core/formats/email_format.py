"""E-mail: one message, or a mailbox of them. The text is the subject and the body, without attachments."""

import email
import email.policy
import mailbox
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import closing, suppress
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import Message
from pathlib import Path

from rubricator.core.formats.html_format import visible_text
from rubricator.core.formats.input_file import InputFile, unreadable_as
from rubricator.core.formats.read_options import ReadOptions
from rubricator.core.formats.record import Row, RowProblem, Rows, Table
from rubricator.core.formats.text_format import one_document
from rubricator.core.util.errors import RubricatorError

_HEADERS = ("from", "to", "date")
_BODY_TYPES = ("text/plain", "text/html")


def read(file: InputFile, options: ReadOptions) -> Table:
    cells = _cells(file, file.read_whole())
    return one_document(file, cells.pop("text"), None, (), **cells)


def read_mailbox(file: InputFile, options: ReadOptions) -> Table:
    def rows() -> Rows:
        with tempfile.TemporaryDirectory() as scratch:  # the library opens only a path, and for writing
            with file.open() as content, (copy := Path(scratch) / "mailbox").open("wb") as out:
                shutil.copyfileobj(content, out)
            with closing(mailbox.mbox(copy)) as box:
                with suppress(OSError):  # Windows refuses; elsewhere a kill then leaves no mail behind
                    copy.unlink()
                for number, key in enumerate(box.iterkeys(), 1):
                    try:
                        yield Row(number, _cells(file, box.get_bytes(key)))
                    except RubricatorError as error:
                        yield RowProblem(number, str(error))

    return Table(["text", *_HEADERS], rows, label_columns=())


def _cells(file: InputFile, content: bytes) -> dict[str, str]:
    with unreadable_as("an e-mail", file):
        message = email.message_from_bytes(content, policy=email.policy.default)
        parts = list(_body_parts(message))
        plain, pages = ([_decoded(part) for part in parts if part.get_content_type() == kind] for kind in _BODY_TYPES)
        text = "\n".join(plain).replace("\r\n", "\n").strip() or "".join(map(visible_text, pages[:1])).strip()
        cells = {"text": f"{_subject(message)}\n{text}".strip()}
        cells |= {name: str(message[name]) for name in _HEADERS if name in message}
    return {name: cell.encode(errors="replace").decode() for name, cell in cells.items()}


def _body_parts(part: Message) -> Iterator[Message]:
    """Neither attachments nor the parts of an attached message."""
    if part.get_content_disposition() != "attachment":
        for inner in part.get_payload() if part.get_content_maintype() == "multipart" else ():
            yield from _body_parts(inner) if isinstance(inner, Message) else ()
        yield part


def _subject(message: Message) -> str:
    written = next((value for name, value in message.raw_items() if name.lower() == "subject"), "")
    with suppress(HeaderParseError):
        if written.isascii():
            pieces = decode_header(" ".join(written.split()))
            return "".join(_as_text(piece, charset) if isinstance(piece, bytes) else piece for piece, charset in pieces)
    return str(message["subject"])


def _decoded(part: Message) -> str:
    payload = part.get_payload(decode=True)
    assert isinstance(payload, bytes)
    return _as_text(payload, part.get_content_charset())


def _as_text(content: bytes, charset: str | None) -> str:
    """As mail programs and browsers read it: iso-8859-1, for one, stands for the wider Windows code page."""
    from w3lib.encoding import html_to_unicode

    return html_to_unicode(charset and f"text/plain; charset={charset}", content)[1]

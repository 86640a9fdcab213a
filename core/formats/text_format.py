"""Plain text and Markdown: a file as one document, or as one for each line or paragraph."""

from itertools import groupby

from rubricator.core.formats.input_file import InputFile
from rubricator.core.formats.read_options import ReadOptions
from rubricator.core.formats.record import MAX_DOCUMENT_CHARACTERS, Row, RowProblem, Rows, Table
from rubricator.core.formats.text_file import TextFile
from rubricator.core.util.errors import Message, Remedy

_MANY_LINES = 10


def one_document(
    file: InputFile, text: str, encoding: str | None = None, notes: tuple[str, ...] = (), **columns: str
) -> Table:
    cells = {"id": file.name, "text": text.strip()} | columns
    return Table(
        list(cells), lambda: iter([Row(1, cells)]), encoding=encoding, label_columns=(), notes=notes, has_sure_ids=True
    )


def read(file: InputFile, options: ReadOptions) -> Table:
    text = TextFile(file, options.encoding)
    whole = text.read(MAX_DOCUMENT_CHARACTERS)
    may_be_a_list = file.suffix == ".txt" and not options.format and whole.count("\n") >= _MANY_LINES
    note = Message(f"{file.name} is read as one document. If each line is one, read it as lines.", Remedy.READ_AS_LINES)
    return one_document(file, whole, text.encoding, (note,) if may_be_a_list else ())


def read_lines(file: InputFile, options: ReadOptions) -> Table:
    text = TextFile(file, options.encoding)

    def rows() -> Rows:
        return (_row(text, number, line) for number, line in enumerate(text.lines(), 1) if line.strip())

    return Table(["text"], rows, encoding=text.encoding)


def read_paragraphs(file: InputFile, options: ReadOptions) -> Table:
    text = TextFile(file, options.encoding)

    def rows() -> Rows:
        for filled, group in groupby(enumerate(text.lines(), 1), key=lambda line: bool(line[1].strip())):
            if filled:
                numbers, lines = zip(*group, strict=True)
                yield _row(text, numbers[0], "\n".join(line.rstrip("\r\n") for line in lines))

    return Table(["text"], rows, encoding=text.encoding)


def _row(text: TextFile, number: int, content: str) -> Row | RowProblem:
    fault = text.fault_in(content)
    return RowProblem(number, fault) if fault else Row(number, {"text": content.strip()})

"""SPSS and Stata files, with their value labels and the wording of their questions."""

import re
from contextlib import closing
from itertools import islice

from rubricator.core.formats.column_guess import plain_id_column
from rubricator.core.formats.headings import column_key
from rubricator.core.formats.input_file import InputFile
from rubricator.core.formats.read_options import ReadOptions
from rubricator.core.formats.record import Row, Rows, Table
from rubricator.core.formats.survey_variable import Variable
from rubricator.core.util.errors import RubricatorError

_UNICODE_STATA = re.compile(rb"<stata_dta><header><release>1(1[89]|[2-9])")
_ASSUMED_ENCODING = "cp1252"  # by the library, for a file that names none


def read_spss(file: InputFile, options: ReadOptions) -> Table:
    return _read(file, options, "por" if file.suffix == ".por" else "sav", _ASSUMED_ENCODING)


def read_stata(file: InputFile, options: ReadOptions) -> Table:
    with file.open() as content:
        is_unicode = _UNICODE_STATA.match(content.read(100))
    return _read(file, options, "dta", "utf-8" if is_unicode else _ASSUMED_ENCODING)


def _read(file: InputFile, options: ReadOptions, kind: str, usual_encoding: str) -> Table:
    from rubricator.core.formats.readstat_process import parsed  # it also runs as a program, so not with the package

    with closing(parsed(file, kind, options.encoding)) as lines:
        dictionary = next(lines)
    variables = list(map(Variable, dictionary["variables"]))
    if not variables:
        raise RubricatorError(f"{file.name} has no variables.")
    headings = [each.heading for each in variables]

    def rows() -> Rows:
        with closing(parsed(file, kind, options.encoding)) as lines:
            for number, codes in enumerate(islice(lines, 1, None), 1):
                yield Row(number, dict(zip(headings, map(Variable.cell, variables, codes), strict=True)))

    return Table(
        headings,
        rows,
        encoding=None if kind == "por" else options.encoding or dictionary["encoding"] or usual_encoding,
        length=dictionary["length"],
        text_columns=_text_columns(variables),
        blank_is_absent=True,
    )


def _text_columns(variables: list[Variable]) -> tuple[str, ...] | None:
    """Value labels can read like answers, and only the file knows which variables were written in."""
    id_name = plain_id_column([each.name for each in variables])
    written = [each for each in variables if each.is_string and not each.labels and each.name != id_name]
    if len(written) != 1 or not any(each.labels for each in variables):
        written = [each for each in written if column_key(each.name) == "text"]
    return tuple(each.heading for each in written) or None

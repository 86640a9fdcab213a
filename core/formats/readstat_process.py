"""SPSS and Stata files, parsed in a process of their own, because ReadStat's C code crashes on some damaged ones.

The process has the file as its standard input. It writes lines of JSON: the dictionary, and then each case.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Generator, Iterator
from typing import IO, Any

from rubricator.core.formats.input_file import InputFile
from rubricator.core.util.errors import RubricatorError, explain_os_errors

_FIRST_CASES = 1000  # a preview waits for these
_CELLS_A_CHUNK = 2_000_000
_STATA_START, _STATA_END = b"<stata_dta>", b"</stata_dta>"


def parsed(file: InputFile, kind: str, encoding: str | None) -> Generator[Any, None, None]:
    """The dictionary, and then each case as a list of codes. `kind` is sav, por or dta."""
    with explain_os_errors(f"read {file.name}"), tempfile.TemporaryFile() as copy:
        with file.open() as content:
            shutil.copyfileobj(content, copy)
        copy.seek(0)
        command = [sys.executable, "-P", "-m", __name__, kind, encoding or ""]
        with subprocess.Popen(command, stdin=copy, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
            try:
                for line in process.stdout or ():
                    if not line.endswith(b"\n"):
                        break
                    if isinstance(value := json.loads(line), str):
                        raise _unreadable(file, value)
                    yield value
                if process.wait():
                    raise _unreadable(file, "its reader stopped")
            finally:
                process.kill()


def _unreadable(file: InputFile, reason: str) -> RubricatorError:
    return RubricatorError(f"{file.name} cannot be read ({reason}). It may be damaged, so save it again.")


def _parse(content: IO[bytes], kind: str, encoding: str) -> Iterator[Any]:
    import pyreadstat

    # The library knows only some formats of dates, and would leave the others as numbers.
    settings: dict[str, Any] = {"output_format": "dict", "disable_datetime_conversion": True}
    settings |= {} if kind == "por" else {"user_missing": True, "encoding": encoding or None}

    def read(**part: Any) -> Any:
        content.seek(0)
        return getattr(pyreadstat, f"read_{kind}")(content, **settings, **part)

    if content.read(len(_STATA_START)) == _STATA_START:  # cut short, it would only lose its value labels
        content.seek(max(0, content.seek(0, os.SEEK_END) - 1000))
        if _STATA_END not in content.read():
            raise ValueError("its end is missing")
    _, meta = read(metadataonly=True)
    variables = [
        {
            "name": name,
            "wording": meta.column_names_to_labels.get(name) or "",
            "storage": meta.readstat_variable_types[name],
            "format": meta.original_variable_types.get(name) or "",
            "labels": list(meta.variable_value_labels.get(name, {}).items()),
            "missing": [(each["lo"], each["hi"]) for each in meta.missing_ranges.get(name, ())],
        }
        for name in meta.column_names
    ]
    yield {"variables": variables, "length": meta.number_rows or 0, "encoding": meta.file_encoding}
    done, limit = 0, _FIRST_CASES
    while True:
        columns, _ = read(row_offset=done, row_limit=limit)
        yield from zip(*columns.values(), strict=True)
        count = len(next(iter(columns.values()), ()))
        done += count
        if count < limit:
            break
        limit = _CELLS_A_CHUNK // len(variables)
    if done < (meta.number_rows or 0):
        raise ValueError(f"it ends after {done:,} of its {meta.number_rows:,} rows")


def _main(kind: str, encoding: str) -> None:
    try:
        sys.stdout.writelines(json.dumps(value) + "\n" for value in _parse(sys.stdin.buffer, kind, encoding))
    except Exception as error:  # the library's errors share no narrower base
        sys.stdout.write(json.dumps(str(error).partition("\n")[0][:200].rstrip(".") or type(error).__name__) + "\n")


if __name__ == "__main__":
    _main(*sys.argv[1:])

"""Transcripts, as WebVTT or SubRip: a document for each speaker's turn, or for each passage if no speaker is named."""

import re
from collections.abc import Iterator
from dataclasses import replace

from rubricator.core.formats.captions import Line, spoken_lines
from rubricator.core.formats.input_file import InputFile
from rubricator.core.formats.read_options import ReadOptions
from rubricator.core.formats.record import Row, RowProblem, Table
from rubricator.core.formats.text_file import TextFile
from rubricator.core.util.errors import RubricatorError

MAX_CHARACTERS = 20_000_000
SUFFIXES = (".vtt", ".srt")
NOTE = "Each speaker's turn in a transcript is one document. A transcript that names no speakers is cut into passages."
# From this many characters on, a document ends with its sentence. At twice as many, it ends anyway.
_PASSAGE_LENGTH = 400
_TURN_LENGTH = 2000
_PAUSE_SECONDS = 2
_SENTENCE_END = re.compile(r"[.?!…。？！؟।][\"'”’»)\]]*$")


def read(file: InputFile, options: ReadOptions) -> Table:
    text = TextFile(file, options.encoding)
    lines, problems = spoken_lines(text.read(MAX_CHARACTERS))
    if not lines:
        raise RubricatorError(
            f"{file.name} holds no captions. Each has its times, such as 00:00:01.000 --> 00:00:04.000, above its text."
        )
    has_speakers = any(line.speaker for line in lines)
    rows: list[Row | RowProblem] = [*problems]
    for place, turn in enumerate(_turns(lines, has_speakers), 1):
        speaker = {"speaker": turn.speaker} if has_speakers else {}
        times = {"start": _clock(turn.start), "end": _clock(turn.end), "transcript": file.name}
        rows.append(Row(turn.number, {"id": f"{file.name}:{place}", "text": turn.text} | speaker | times))
    note = (
        f"Each speaker's turn in {file.name} is one document. A very long turn is cut into several."
        if has_speakers
        else f"{file.name} names no speakers, so it is cut into passages of a few sentences. Each is one document."
    )
    return Table(
        ["id", "text", *["speaker"] * has_speakers, "start", "end", "transcript"],
        lambda: iter(rows),
        encoding=text.encoding,
        length=len(rows),
        text_columns=("text",),
        label_columns=(),
        notes=(note,),
        has_sure_ids=True,
    )


def _turns(lines: list[Line], has_speakers: bool) -> Iterator[Line]:
    """A line with no speaker goes on with the one before it."""
    turn, length = lines[0], _TURN_LENGTH if has_speakers else _PASSAGE_LENGTH
    for line in lines[1:]:
        speaker = line.speaker or turn.speaker
        is_pause = not has_speakers and line.start - turn.end >= _PAUSE_SECONDS
        may_end = (is_pause or len(turn.text) >= length) and _SENTENCE_END.search(turn.text[-10:])
        if speaker != turn.speaker or may_end or len(turn.text) >= 2 * length:
            yield from [turn] * bool(turn.text)
            turn = replace(line, speaker=speaker)
        else:
            turn = replace(turn, end=max(turn.end, line.end), text=f"{turn.text} {line.text}".strip())
    yield from [turn] * bool(turn.text)


def _clock(seconds: float) -> str:
    minutes, whole = divmod(int(seconds), 60)
    return f"{minutes // 60:02}:{minutes % 60:02}:{whole:02}"

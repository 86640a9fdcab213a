"""`predict` over many files on a Ray cluster: the same reader and the same predictor, in the same order.

One task reads each file and cuts it into the groups that one process would score together, so the scores are the same.
"""

import contextlib
import json
import logging
import os
import re
import socket
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from rubricator.core.domain.context import context_of
from rubricator.core.formats.jsonl_format import json_line
from rubricator.core.formats.read_options import ReadOptions
from rubricator.core.formats.record import Record, RowProblem
from rubricator.core.formats.source import Source
from rubricator.core.inference.bundle import write_bundle
from rubricator.core.inference.predicting import (
    SCORING,
    TEXTS_A_STEP,
    context_notes,
    load_predictor,
    numbered_records,
    predict_records,
)
from rubricator.core.inference.predictor import Predictor
from rubricator.core.inference.runtime import THREADS_VARIABLE
from rubricator.core.util import gpu
from rubricator.core.util.errors import Message, RubricatorError, explain_os_errors, first_line, remedy_of
from rubricator.core.util.progress import Progress, Step

_BLOCK_BYTES = 2**17  # Ray's own 128 MB would give a whole file to one worker, for hours
_CORES_A_READER = 8
_CONNECT_SECONDS = 10
_ADDRESS = re.compile(r"(?:\[([\w:.]+)\]|([\w.-]+)):(\d{1,5})")

Row = dict[str, str]  # a kind, and its content as JSON


@dataclass(frozen=True)
class Listener:
    lines: Callable[[str], object]  # some at a time; it must not look up `sys.stdout`, which is diverted
    note: Callable[[str], object]
    reject: Callable[[RowProblem], object]
    progress: Progress


def predict_on_ray(
    address: str,
    load_model: Callable[[], tuple[Path, Predictor]],
    files: Sequence[tuple[Path, str]],
    reading: ReadOptions,
    evidence: int,
    listener: Listener,
) -> None:
    """Each file comes with the name for its lines, and must have its path on every node. The model is sent to them."""
    _require_an_answer(address)
    folder, predictor = load_model()
    packed, done = _packed(folder, predictor), 0
    # Ray prints its news, such as a worker's death, on stdout.
    with contextlib.redirect_stdout(sys.stderr), _connected(address) as ray:
        cores = max(1, int(ray.cluster_resources().get("CPU", 1)))
        named = [_row("file", [str(path.absolute()), name]) for path, name in files]
        readers = ray.data.TaskPoolStrategy(size=cores // _CORES_A_READER + 1)
        scorers = ray.data.ActorPoolStrategy(size=cores)
        rows = (
            ray.data.from_items(named, override_num_blocks=len(named))
            .flat_map(_read, fn_args=[reading, predictor.manifest.context_columns], num_cpus=0, compute=readers)
            .map(ScoringActor, fn_constructor_args=[[ray.put(packed)], evidence], num_cpus=1, compute=scorers)
        )
        for row in rows.iter_rows():
            kind, content = row["kind"], json.loads(row["content"])
            if kind == "lines":
                listener.lines("\n".join(content))
                listener.progress(Step(SCORING, done := done + len(content)))
            elif kind == "note":
                listener.note(Message(*content))
            elif kind == "rejected":
                listener.reject(RowProblem(**content))
            else:
                raise RubricatorError(content[0], remedy=content[1])


def _row(kind: str, content: Any) -> Row:
    return {"kind": kind, "content": json.dumps(content)}


def _read(file: Row, reading: ReadOptions, context_columns: list[str]) -> Iterator[Row]:
    path, name = json.loads(file["content"])
    rejected: list[RowProblem] = []
    try:
        source = Source(Path(path), reading)
        yield from (
            _row("note", [guess, remedy_of(guess)])
            for guess in (*source.guesses, *context_notes(source, context_columns))
        )
        records = numbered_records(source, rejected.append)
        while (some := list(islice(records, TEXTS_A_STEP))) or rejected:
            yield from (_row("rejected", problem.summary()) for problem in rejected)
            rejected.clear()
            if some:
                yield _row(
                    "texts", [name, [(each.text, each.id, context_of(each.meta, context_columns)) for each in some]]
                )
    except RubricatorError as error:
        yield _row("error", [str(error), error.remedy])


def _packed(model_folder: Path, predictor: Predictor) -> dict[str, bytes]:
    with explain_os_errors("pack the model for Ray"), tempfile.TemporaryDirectory() as scratch:
        write_bundle(model_folder, predictor, predictor.tree, bundle := Path(scratch))
        return {path.relative_to(bundle).as_posix(): path.read_bytes() for path in bundle.rglob("*") if path.is_file()}


class ScoringActor:
    def __init__(self, references: list[Any], evidence: int) -> None:
        """In a list, Ray hands over the packed model's reference, and not a copy to keep."""
        import ray

        os.environ[THREADS_VARIABLE] = "1"  # Ray gives each worker one core
        gpu.choose_cpu(True)  # and does not hide the GPU. Nor could a fallback reload the files, which go at once
        with tempfile.TemporaryDirectory() as scratch:
            for name, content in ray.get(references)[0].items():
                (Path(scratch) / name).parent.mkdir(parents=True, exist_ok=True)
                (Path(scratch) / name).write_bytes(content)
            self._predictor, self._evidence = load_predictor(Path(scratch)), evidence

    def __call__(self, row: Row) -> Row:
        if row["kind"] != "texts":
            return row
        name, texts = json.loads(row["content"])
        column = self._predictor.manifest.context_columns[:1]  # which holds the whole context
        records = [Record(text, each, meta=dict.fromkeys(column, context)) for text, each, context in texts]
        lines = predict_records(self._predictor, records, self._evidence, file=name)
        return _row("lines", list(map(json_line, lines)))


def _require_an_answer(address: str) -> None:
    """Ray would try a wrong address for minutes. Given a word such as `local`, it would start a cluster of its own,
    which asks cloud metadata addresses where it is, even with its reporting off."""
    if not (parts := _ADDRESS.fullmatch(address)) or int(parts[3]) >= 2**16:
        raise RubricatorError(
            "Ray's address must be the HOST:PORT of a running cluster. "
            "Start Ray yourself, and give the address that it prints."
        )
    try:
        socket.create_connection((parts[1] or parts[2], int(parts[3])), _CONNECT_SECONDS).close()
    except (OSError, UnicodeError) as error:
        raise _unreachable(address, error) from error


def _unreachable(address: str, error: Exception) -> RubricatorError:
    reason = getattr(error, "strerror", None) or first_line(error)[:500].rstrip(".")
    return RubricatorError(f"Cannot reach Ray at {address} ({reason}). Check the address, and run on one of its nodes.")


@contextlib.contextmanager
def _connected(address: str) -> Iterator[Any]:
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    # Otherwise Ray finds this machine's address by aiming a socket at a public DNS server. Its node knows it anyway.
    os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
    try:
        import ray.data
    except ImportError as error:
        raise RubricatorError('Ray is not installed. Run `pip install -e ".[ray]"` in Rubricator\'s folder.') from error
    try:
        ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
    except (ValueError, OSError, RuntimeError) as error:
        raise _unreachable(address, error) from error
    try:
        context = ray.data.DataContext.get_current()
        context.execution_options.preserve_order = True
        context.target_max_block_size = _BLOCK_BYTES
        context.enable_progress_bars = context.print_on_execution_start = False
        logging.getLogger("ray.data").setLevel(logging.CRITICAL)
        yield ray
    except ray.exceptions.RayError as error:
        reason = str(error).strip().rpartition("\n")[2][:300].rstrip(".")
        raise RubricatorError(f"Ray failed ({reason}). Every node needs this version of Rubricator.") from error
    finally:
        ray.shutdown()

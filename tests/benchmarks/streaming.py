"""The most memory that `predict` takes, on a short file and on a long one, in each format that holds many rows."""

import argparse
import csv
import json
import os
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from multiprocessing import get_context
from pathlib import Path

FORMATS = ("jsonl", "csv", "parquet", "json")


def write(source, path, count):
    import pyarrow
    from pyarrow.parquet import write_table

    from rubricator.core.formats.source import Source
    from rubricator.core.inference.predicting import numbered_records

    texts = [record.text for record in numbered_records(Source(source), lambda _: None)]
    rows = [{"id": str(number), "text": f"{text} {number}"} for number, text in enumerate(islice(cycle(texts), count))]
    if path.suffix == ".parquet":
        write_table(pyarrow.Table.from_pylist(rows), path)
        return
    with path.open("w", encoding="utf-8", newline="") as file:
        if path.suffix == ".csv":
            csv.writer(file).writerows([rows[0].keys(), *(row.values() for row in rows)])
        else:
            file.write(json.dumps(rows) if path.suffix == ".json" else "\n".join(map(json.dumps, rows)))


def peak_megabytes(model, path, count):
    command = [sys.executable, "-c", "from rubricator.app.cli import main; main()", "predict", model, path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        assert sum(1 for _ in process.stdout) == count
        return os.wait4(process.pid, 0)[2].ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def main():
    flags = argparse.ArgumentParser(description=__doc__)
    flags.add_argument("model", type=Path, help="an exported model")
    flags.add_argument("texts", type=Path, help="a file of documents, which are repeated")
    flags.add_argument("--rows", type=int, nargs="+", default=[10_000, 200_000])
    flags.add_argument("--formats", nargs="+", choices=FORMATS, default=FORMATS)
    arguments = flags.parse_args()
    print("| Format | Rows | File, MB | Peak memory, MB | Seconds |\n|---|---|---|---|---|")
    for name in arguments.formats:
        for count in arguments.rows:
            with tempfile.TemporaryDirectory() as scratch:
                path = Path(scratch) / f"rows.{name}"
                # In a process of its own, since a child's peak starts from its parent's.
                writer = get_context("spawn").Process(target=write, args=(arguments.texts, path, count))
                writer.start()
                writer.join()
                started = time.monotonic()
                peak = peak_megabytes(arguments.model, path, count)
                size, seconds = path.stat().st_size / 10**6, time.monotonic() - started
                print(f"| {name} | {count:,} | {size:.0f} | {peak:.0f} | {seconds:.0f} |", flush=True)


if __name__ == "__main__":
    main()

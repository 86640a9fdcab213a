"""Times the team's commands on a data set, with two simulated colleagues: python tests/benchmarks/team.py DATA/aapd

Each answers with the published labels, and the second drops the last of them from every tenth document.
"""

import gzip
import json
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from rubricator.core.formats.label_file import read_label_file
from rubricator.core.formats.read_options import ReadOptions
from rubricator.core.formats.source import Source
from rubricator.core.io.importing import import_files
from rubricator.core.project import Project
from rubricator.core.team.agreement import measure_agreement
from rubricator.core.team.merging import merge
from rubricator.core.team.sharing import hand_back, hand_out, open_share


@contextmanager
def timed(name):
    start = time.perf_counter()
    yield
    print(f"{name}: {time.perf_counter() - start:.1f} s", flush=True)


def answer(project, rows, slips, file):
    held = {document.external_id for document in project.documents}
    with file.open("w") as out:
        for number, row in enumerate(rows):
            labels = row["labels"][:-1] if slips and not number % 10 and len(row["labels"]) > 1 else row["labels"]
            if str(row["id"]) in held:
                print(json.dumps(row | {"labels": labels}), file=out)
    import_files(project, [Source(file)])


def main(data, scratch):
    with gzip.open(data / "train.jsonl.gz") as lines:
        rows = list(map(json.loads, lines))
    with Project.create(scratch / "lead", labels=read_label_file(data / "labels.csv")) as lead:
        import_files(lead, [Source(data / "train.jsonl.gz", ReadOptions(label_columns=(), left_out=("labels",)))])
        with timed("share"):
            shares = hand_out(lead, ["first", "second"], scratch)
        for slips, share in enumerate(shares):
            with timed(f"join, {share.documents:,} documents"):
                project = open_share(share.file, scratch / share.annotator)
            with project:
                answer(project, rows, slips, scratch / "answers.jsonl")
                with timed("hand-back"):
                    hand_back(project, share.file)
        for name in ("merge", "merge again"):
            with timed(name):
                print(merge(lead, [share.file for share in shares]).summary())
        with timed("agreement"):
            found = measure_agreement(lead)
        print(f"alpha {found.alpha.value:.3f} on {found.documents:,} documents")
        with timed("undo"):
            lead.journal.undo()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(sys.argv[1]), Path(folder))

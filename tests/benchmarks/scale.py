"""Importing, opening, labelling, browsing and retraining, through the real commands and the real window. Linux only.

The work folder needs 10 GB of room.
"""

import gzip
import json
import os
import random
import shutil
import subprocess
import sys
import time
from pathlib import Path

import psutil
from data_sets import add_shrink_flag, parser, shrunk

from rubricator.core.project import Project
from rubricator.core.store.maintenance import keep_up
from rubricator.core.store.setting_names import OPEN_QUESTION

COMMAND = [sys.executable, "-c", "from rubricator.app.cli import main; main()"]
PAGE = 3000  # characters


def read_rows(data, name):
    with gzip.open(data / name / "train.jsonl.gz", "rt", encoding="utf-8") as file:
        return list(map(json.loads, file))


def write_corpus(data, path, count, *, parts=2, seed=0):
    """Each text is halves of AAPD's abstracts put together, so hardly two are the same. It has two further columns."""
    if not path.exists():
        chance, texts = random.Random(seed), [row["text"].split() for row in read_rows(data, "aapd")]
        halves = [" ".join(half) for words in texts for half in (words[: len(words) // 2], words[len(words) // 2 :])]
        with path.open("w", encoding="utf-8") as file:
            for number in range(count):
                text = "\n".join(chance.choices(halves, k=parts))
                own = {"year": chance.randint(1995, 2024), "source": f"feed {chance.randrange(10_000)}"}
                file.write(json.dumps({"id": f"{seed}-{number}", "text": text} | own) + "\n")
    return path


def command(name, folder, *arguments):
    """Its seconds up to the backup that may follow, and the most memory that it took, in MB."""
    started, peak, arguments = time.monotonic(), 0, (name, folder, *arguments)
    ended = None
    with psutil.Popen([*COMMAND, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            ended = ended or (any(folder.glob("backups/.*.part")) and time.monotonic())
            time.sleep(0.05)
        assert not process.returncode, process.stderr.read()
    return (ended or time.monotonic()) - started, peak // 10**6


def new_project(arguments, folder, labels, *files):
    shutil.rmtree(folder, ignore_errors=True)
    command("new", folder, "--labels", labels, "--encoder", arguments.encoder)
    measured = [command("import", folder, file) for file in files]
    with Project.open(folder) as project:
        project.set_setting("retrain_every", 0)
    return measured


def window(arguments, folder, *steps):
    environment = os.environ | {"XDG_CONFIG_HOME": str(arguments.work / "config")}
    started, driver = time.time(), Path(__file__).with_name("driven_window.py")
    line = [sys.executable, driver, folder, str(arguments.shrink), *steps]
    with subprocess.Popen(line, stdout=subprocess.PIPE, env=environment) as process:
        for name, value in map(json.loads, process.stdout):
            print(f"  {name}: {f'{value - started:.2f} s' if name.endswith(' at') else value}", flush=True)
    assert not process.returncode, f"the window ended with {process.returncode}"


def measure_size(arguments, count):
    data, work, steps = arguments.data, arguments.work, arguments.steps
    folder, corpus = work / f"project-{count}", write_corpus(data, work / f"corpus-{count}.jsonl", count)
    print(f"{count:,} documents")
    if "import" in steps:
        ((seconds, memory),) = new_project(arguments, folder, data / "aapd" / "labels.csv", corpus)
        print(f"  import: {seconds:.1f} s, {count / seconds:,.0f} a second, {memory} MB")
        with Project.open(folder) as project:
            started = time.monotonic()
            keep_up(project.database)
        size = project.database.path.stat().st_size // 10**6
        print(f"  indexing: {time.monotonic() - started:.0f} s; database {size} MB")

        command("train", folder)
    if "again" in steps:
        print("  the same file again: {:.1f} s, {} MB".format(*command("import", folder, corpus)))
    more = (
        write_corpus(data, work / f"more-{time.time_ns()}.jsonl", shrunk(200_000, arguments), seed=time.time_ns())
        if "importing" in steps
        else None
    )
    if in_window := [
        f"{step}={more}" if step == "importing" else step
        for step in steps
        if step not in ("import", "again", "question")
    ]:
        window(arguments, folder, *in_window)
    if more:
        more.unlink()
    if "question" in steps:
        measure_second_question(arguments, folder)


def measure_second_question(arguments, folder):
    """Over the same texts. Each question is then opened in the window."""
    name = f"Second {time.time_ns()}"
    with Project.open(folder) as project:
        first = project.questions.all()[0].name
    added = command("questions", folder, "add", name, "--labels-from", first)
    print("  adding a second question: {:.1f} s, {} MB".format(*added))
    for each in (name, first):
        with Project.open(folder) as project:
            project.remember(OPEN_QUESTION, project.question(each).question_id)
        print(f"  with the {'second' if each == name else 'first'} of two questions open")
        window(arguments, folder, "keys")


def measure_retraining(arguments, examples):
    """On arXiv's abstracts, and for 2,000 on AAPD's."""
    data, work = arguments.data, arguments.work
    name = "arxiv" if examples < 1600 else "aapd"
    rows = random.Random(0).sample(
        read_rows(data, name), max(shrunk(1600, arguments), examples + shrunk(1000, arguments))
    )
    file, folder = work / "examples.jsonl", work / f"retrain-{examples}"
    file.write_text(
        "".join(json.dumps(row if n < examples else {"text": row["text"]}) + "\n" for n, row in enumerate(rows))
    )
    print(f"{examples:,} labelled of {len(rows):,} ({name})")
    if not folder.exists():
        new_project(arguments, folder, data / name / "labels.csv", file)
        command("train", folder)
    window(arguments, folder, "retraining", "rescoring")


def measure_many_labels(arguments):
    data, work, count = arguments.data, arguments.work, shrunk(10_000, arguments)
    words = sorted(
        {
            word
            for row in read_rows(data, "arxiv")
            for word in row["text"].split()
            if word.isalpha() and word.islower() and len(word) > 7
        }
    )
    names, labels = random.Random(0).sample(words, shrunk(500, arguments)), work / "labels-500.txt"
    labels.write_text("".join(f"{names[n // 20 * 20]}/{name}\n" for n, name in enumerate(names) if n % 20))
    print(f"{len(names)} labels, {count:,} documents")
    new_project(arguments, work / "many-labels", labels, write_corpus(data, work / f"corpus-{count}.jsonl", count))
    command("train", work / "many-labels")
    window(arguments, work / "many-labels", "keys", "retraining")


def measure_long_documents(arguments):
    data, work, count = arguments.data, arguments.work, shrunk(200, arguments)
    print(f"{count} documents of 100 pages")
    corpus = write_corpus(data, work / "long.jsonl", count, parts=100 * PAGE // 500)
    new_project(arguments, work / "long", data / "aapd" / "labels.csv", corpus)
    command("train", work / "long")
    window(arguments, work / "long", "keys", "retraining")


def measure_endurance(arguments):
    data, work, count = arguments.data, arguments.work, shrunk(5000, arguments)
    print(f"{count:,} answers")
    corpus = work / "messages.jsonl"
    corpus.write_text("".join(json.dumps({"text": row["text"]}) + "\n" for row in read_rows(data, "banking77")))
    new_project(arguments, work / "endurance", data / "banking77" / "labels.csv", corpus)
    window(arguments, work / "endurance", f"endurance={count}")


def main():
    others = {"labels": measure_many_labels, "long": measure_long_documents, "endurance": measure_endurance}
    flags = parser(__doc__)
    flags.add_argument("--sizes", type=int, nargs="*", default=[10_000, 100_000, 1_000_000])
    flags.add_argument(
        "--steps", nargs="*", default=["import", "again", "keys", "browsing", "training", "importing", "question"]
    )
    flags.add_argument("--retrain", type=int, nargs="*", default=[200, 2000], metavar="EXAMPLES")
    flags.add_argument("--also", nargs="*", default=list(others), choices=list(others))
    add_shrink_flag(flags)
    arguments = flags.parse_args()
    arguments.work = arguments.work.resolve()
    arguments.work.mkdir(parents=True, exist_ok=True)
    for count in arguments.sizes:
        measure_size(arguments, count)
    for examples in arguments.retrain:
        measure_retraining(arguments, examples)
    for name in arguments.also:
        others[name](arguments)


if __name__ == "__main__":
    main()

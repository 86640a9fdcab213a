"""How long the command takes to erase one row of a large project, which has its indexes, a model and backups."""

import csv
import random
import shutil
import subprocess
import time

from data_sets import load, parser
from scale import COMMAND
from tables import print_table

from rubricator.core.api import Source, TrainerProcess, import_files, retrain
from rubricator.core.store.backups import back_up
from rubricator.core.store.maintenance import keep_up

ANSWERS, BACKUPS = 200, 2


def build(folder, data_set, arguments):
    """Each text joins two of the set's, and the row in the middle has a planted word."""
    chance, file = random.Random(0), arguments.work / "erasing.csv"
    with file.open("w", newline="", encoding="utf-8") as out:
        (rows := csv.writer(out)).writerow(["id", "date", "contact", "text", "labels"])
        for number in range(arguments.size):
            first, second = chance.choices(data_set.pool, k=2)
            contact = "vorlakin" if number == arguments.size // 2 else f"p{number}"
            labels = ";".join(map(data_set.tree.path, first.yes)) * (number < ANSWERS)
            day = f"2026-{chance.randint(1, 12):02}-15"
            rows.writerow([f"r{number}", day, f"{contact}@mail.example", f"{first.text} {second.text}", labels])
    with data_set.new_project(folder, arguments) as project, TrainerProcess() as trainer:
        import_files(project, [Source(file)])
        keep_up(project.database)
        retrain(project, trainer, encode_corpus=False)
        for _ in range(BACKUPS):
            back_up(project.database.path)


def main():
    flags = parser(__doc__)
    flags.add_argument("--set", default="nhs-themes")
    flags.add_argument("--size", type=int, default=100_000)
    arguments = flags.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    built, copy = (arguments.work / f"erasing-{each}" for each in (f"{arguments.set}-{arguments.size}", "copy"))
    if not built.exists():
        build(built, load(arguments.data, arguments.set), arguments)
    rows = []
    for choice in (["--id", f"r{arguments.size // 2}"], ["--containing", "vorlakin"]):
        shutil.rmtree(copy, ignore_errors=True)
        shutil.copytree(built, copy)
        started = time.monotonic()
        subprocess.run([*COMMAND, "erase", copy, *choice, "--yes"], check=True, capture_output=True)
        seconds = time.monotonic() - started
        assert not any(b"vorlakin" in path.read_bytes() for path in copy.rglob("*") if path.is_file())
        rows.append(
            [
                choice[0],
                f"{(copy / 'project.db').stat().st_size / 1e6:.0f}",
                len(list(copy.glob("backups/*"))),
                f"{seconds:.1f}",
            ]
        )
    print_table(["Chosen by", "Database, MB", "Backups", "Seconds, with the retrain"], rows)


if __name__ == "__main__":
    main()

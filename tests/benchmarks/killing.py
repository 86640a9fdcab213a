"""SIGKILL at random moments. It stops at the first thing lost, damaged or left running."""

import argparse
import random
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "support"))

from corpus import LABELS, add, messages, write_jsonl
from data_sets import add_shrink_flag, shrunk
from kills import Victim, kill_erasure, kill_import, kill_migration, kill_training, kill_window, old_project, to_erase
from tiny_encoder import build_encoder

from rubricator.core.inference.trainer_process import TrainerProcess
from rubricator.core.project import Project
from rubricator.core.training.retrain import retrain

IMPORTED, MIGRATED, ERASED_FROM = 6000, 40_000, 2000
WINDOW_SECONDS = 10  # long enough for a retrain to be under way


def main():
    flags = argparse.ArgumentParser(description=__doc__)
    flags.add_argument("--each", type=int, default=50, help="kills of each kind")
    flags.add_argument("--seed", type=int, default=0)
    add_shrink_flag(flags)
    arguments = flags.parse_args()
    rows, old_documents = shrunk(IMPORTED, arguments), shrunk(MIGRATED, arguments)
    chance, seen = random.Random(arguments.seed), Counter()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        with (
            Project.create(
                scratch / "start", labels=LABELS, encoder=str(build_encoder(scratch / "encoder"))
            ) as project,
            TrainerProcess() as trainer,
        ):
            add(project, messages(100) + messages(shrunk(20_000, arguments), seed=1, labelled=False))
            retrain(project, trainer)
        file = write_jsonl(scratch / "import.jsonl", messages(rows, seed=2))

        def copy(to, start="start"):
            shutil.rmtree(scratch / to, ignore_errors=True)
            return shutil.copytree(scratch / start, scratch / to)

        labelled, trained = copy("labelled"), copy("trained")  # these two take every kill, one on top of another
        importing = Victim("import", copy("imported"), file).seconds_to_end()
        migrating = Victim("migrate", old_project(scratch / "old", old_documents)).seconds_to_end()
        training = Victim("train", trained).seconds_to_end()
        erasing = Victim("erase", copy("erased", to_erase(scratch / "to erase", ERASED_FROM).name)).seconds_to_end()
        while seen["erasure"] < arguments.each:
            seen["erasure"] += kill_erasure(copy("erased", "to erase"), ERASED_FROM, chance.uniform(0, erasing))
        while min(seen[kind] for kind in ("window", "import", "migration", "training")) < arguments.each:
            if seen["window"] < arguments.each:
                hit, saved = kill_window(labelled, chance.uniform(0, shrunk(WINDOW_SECONDS, arguments)))
                seen.update({"window": hit, "answers shown as saved": saved})
            if seen["import"] < arguments.each:
                hit, kept = kill_import(copy("imported"), file, rows, chance.uniform(0, importing))
                seen.update({"import": hit, "imports left half done": 0 < kept < rows})
            if seen["migration"] < arguments.each:
                seen["migration"] += kill_migration(scratch / "old", old_documents, chance.uniform(0, migrating))
            if seen["training"] < arguments.each:
                seen["training"] += kill_training(
                    trained, chance.uniform(0, training), only_the_trainer=seen["training"] % 2
                )
            print(dict(seen), flush=True)


if __name__ == "__main__":
    main()

"""Runs each benchmark once on tiny input, so that a rename cannot break one unseen. The figures mean nothing."""

import argparse
import gzip
import json
import os
import random
import signal
import string
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "support"))

from corpus import LABELS, PATHS, add, messages
from feedback import MULTI_LABEL
from scale import COMMAND
from tiny_encoder import build_encoder, build_transformer
from tiny_entailment import build_entailment_model

from rubricator.core.inference.entailment import MODEL_VARIABLE
from rubricator.core.project import Project
from rubricator.core.util.log import log_path

HERE = Path(__file__).parent
ON_ENCODER, ON_TRANSFORMER = (f"data --work work --encoder ./{name}" for name in ("encoder", "transformer"))
TINY_RUNS = {
    "base_model": f"{ON_ENCODER} --sets arxiv banking77 --base 60 --sizes 0 20 --seeds 1",
    "batch_review": f"{ON_ENCODER} --shrink 30",
    "batch_stopping": f"{ON_ENCODER} --sets banking77 arxiv --shrink 30",
    "crossing": f"{ON_ENCODER} --crossings planted --planted arxiv --sentiments arxiv --from-answers"
    " --seeds 0 --shrink 3",
    "departures": f"{ON_ENCODER} --sets arxiv --examples 40",
    "discovery": f"{ON_ENCODER} --sets banking77 --sizes 200 --shrink 10",
    "encoding": f"{ON_TRANSFORMER} --sets banking77",
    "erasing": f"{ON_ENCODER} --set banking77 --size 300",
    "evidence": f"{ON_ENCODER} --sets arxiv --documents 10",
    "feedback": f"{ON_ENCODER} --sets arxiv --sizes 0 30 --draws 1 --documents 60 --scored 20",
    "finishing": f"{ON_ENCODER} --sets banking77 --seeds 0 --shrink 20",
    "gpu_check_inputs": f"{ON_TRANSFORMER} --shrink 10",
    "gpu_check": "--device cpu --seconds 0.01",
    "differences": f"{ON_ENCODER} --sets banking77 --seeds 0 --shrink 4",
    "intervals": f"{ON_ENCODER} --sets banking77 --seeds 0 --shrink 6 --cases rise-next split new-subjects copies",
    "killing": "--each 1 --shrink 10",
    "mending": f"{ON_ENCODER} --sets banking77 --seeds 0 --shrink 8",
    "learning_curves": f"{ON_ENCODER} --sets aapd banking77 --sizes 0 all --plot curves.png",
    "loop": "data --encoder ./encoder",
    "masking": f"{ON_ENCODER} --set banking77 --each 1",
    "precision": f"{ON_ENCODER} --sets banking77 --seeds 0 --shrink 10",
    "queue_simulation": f"{ON_ENCODER} --sets banking77",
    "recipes": f"{ON_TRANSFORMER} --runs aapd:paper:no-cnn banking77:paper banking77:deep --examples 20 --epochs 1"
    " --settings raw clean",
    "results_speed": f"{ON_ENCODER} --size 200",
    "scale": f"{ON_ENCODER} --sizes 200 --retrain 20 --shrink 50"
    " --steps import again keys resting browsing training importing",
    "screening": f"{ON_ENCODER} --sets banking77 --seeds 0",
    "sentiment": f"{ON_ENCODER} --sets arxiv --sizes 1 20 --draws 1 --steps accuracy speed int8 calibration",
    "streaming": "model data/arxiv/test.jsonl.gz --rows 20",
    "suspects": f"{ON_ENCODER} --sets banking77 --shrink 10",
    "teaching": f"{ON_ENCODER} --sets banking77 --sizes 0",
    "team": "data/aapd",
    "throughput": f"{ON_TRANSFORMER} --seconds 0.01",
}
COPIES = {"gpu_check": Path("work/gpu-check")}  # which the run before it writes
NOT_RUN_ALONE = {
    "data_sets",
    "driven_window",
    "interval_cases",
    "peers",
    "scoring",
    "simulated_person",
    "smoke",
    "tables",
}
ROWS = {"train": 400, "val": 60, "test": 150}  # as many as the benchmarks with no --shrink draw
PATIENCE = 300  # seconds for each


def isolate(scratch):
    """From the user's folders, the network and any GPU."""
    homes = [f"XDG_{kind}_HOME" for kind in ("CACHE", "CONFIG", "DATA", "STATE")]
    for name in (*homes, "RUBRICATOR_LOG_FOLDER", "HF_HOME", "TMPDIR"):
        (scratch / name).mkdir()
        os.environ[name] = str(scratch / name)
    os.environ.update(HF_HUB_OFFLINE="1", CUDA_VISIBLE_DEVICES="", OMP_NUM_THREADS="1", PYTHONUNBUFFERED="1")


def write_data_set(folder):
    folder.mkdir(parents=True)
    (folder / "labels.csv").write_text("label,description\n" + "".join(f"{path},\n" for path in PATHS.values()))
    chance = random.Random(0)
    for seed, (split, count) in enumerate(ROWS.items()):
        rows = messages(count, seed)
        if folder.name in MULTI_LABEL:
            for row, other in zip(rows[::4], rows[1::4], strict=True):
                row.update(text=f"{row['text']} {other['text']}", labels=row["labels"] + other["labels"])
        with gzip.open(folder / f"{split}.jsonl.gz", "wt", encoding="utf-8") as file:
            for row in rows:
                # It keeps the texts distinct, and gives scale.py long words to name labels with.
                word = "".join(chance.choices(string.ascii_lowercase, k=8))
                said = chance.choice(["positive", "negative"])
                sentiments = {"sentiment": said, "polarity": dict.fromkeys(row["labels"], said)}
                print(json.dumps(row | {"text": f"{row['text']} {word}"} | sentiments), file=file)


def write_inputs(scratch):
    for name in ("aapd", "arxiv", "banking77"):
        write_data_set(scratch / "data" / name)
    build_transformer(scratch / "transformer")
    os.environ[MODEL_VARIABLE] = str(build_entailment_model(scratch / "entailment"))
    with Project.create(scratch / "project", labels=LABELS, encoder=str(build_encoder(scratch / "encoder"))) as project:
        add(project, messages(20))
    for line in (["train", project.folder], ["export-model", project.folder, scratch / "model"]):
        subprocess.run([*COMMAND, *line], check=True, stdout=subprocess.DEVNULL, timeout=PATIENCE)


def failure_of(name, scratch):
    """None if it ran well. A window outlives its exceptions, and would wait for ever, so they are watched for."""
    output, deadline = scratch / "output.txt", time.monotonic() + PATIENCE

    def printed():
        return "".join(file.read_text(errors="replace") for file in (output, log_path()) if file.exists())

    def has_raised():
        logged = log_path().exists() and " ERROR " in log_path().read_text(errors="replace")
        return logged or "Traceback (most recent call last)" in output.read_text(errors="replace")

    log_path().unlink(missing_ok=True)
    with output.open("w") as file:
        line = [sys.executable, COPIES.get(name, HERE) / f"{name}.py", *TINY_RUNS[name].split()]
        process = subprocess.Popen(line, cwd=scratch, stdout=file, stderr=file, start_new_session=True)
    try:
        while process.poll() is None and not has_raised() and time.monotonic() < deadline:
            time.sleep(0.2)
        with suppress(subprocess.TimeoutExpired):
            process.wait(2)  # for the rest of a traceback
        status = process.returncode
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
    if has_raised():
        return f"raised an exception:\n{printed()}"
    if status is None:
        return f"did not end in {PATIENCE} s:\n{printed()}"
    return f"ended with status {status}:\n{printed()}" if status else None


def main():
    flags = argparse.ArgumentParser(description=__doc__)
    flags.add_argument("names", nargs="*", help="by default, all")
    scripts = sorted({path.stem for path in HERE.glob("*.py")} - NOT_RUN_ALONE)
    names, failed = flags.parse_args().names or list(TINY_RUNS), []
    if unknown := {*scripts, *names} - TINY_RUNS.keys():
        sys.exit(f"{Path(__file__).name} has no tiny run for: {', '.join(sorted(unknown))}.")
    with tempfile.TemporaryDirectory() as folder:
        isolate(scratch := Path(folder))
        write_inputs(scratch)
        for name in names:
            started, failure = time.monotonic(), failure_of(name, scratch)
            print(f"{name}.py, {time.monotonic() - started:.0f} s: {failure or 'ran'}", flush=True)
            if failure:
                failed.append(name)
    if failed:
        sys.exit(f"Broken benchmarks: {', '.join(failed)}.")
    print(f"All {len(names)} benchmarks run.")


if __name__ == "__main__":
    main()

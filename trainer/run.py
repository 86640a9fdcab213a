"""Running a saved job: `python -m rubricator.trainer.run JOB`, or `torchrun ... -m rubricator.trainer.run JOB`."""

import argparse
import os
import shutil
import signal
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from rubricator.core.inference.manifest import OWN_ENCODER, is_model
from rubricator.core.training.job import BASE_FOLDER, MODEL_FOLDER, Job, new_model_id
from rubricator.core.training.options import DEVICES
from rubricator.core.util import gpu
from rubricator.core.util.errors import Cancelled, Remedy, RubricatorError, explain_os_errors
from rubricator.core.util.files import publish_folder
from rubricator.core.util.location import remove_links
from rubricator.core.util.progress import Progress, Step, silent
from rubricator.trainer import distributed
from rubricator.trainer.devices import choose_device
from rubricator.trainer.jobs import run_job

_PRINT_EVERY = 5  # seconds


def run_folder(
    folder: Path, device: str | None = None, init_method: str | None = None, progress: Progress = silent
) -> None:
    """It reads and writes only in that folder, whatever paths the job names."""
    try:
        job = Job.load(folder)
        job.options.check(job.single_label, len(job.examples))
    except (OSError, ValueError, KeyError, TypeError, RecursionError) as error:
        raise RubricatorError(f"{folder} is not a training job. `rubricator train --save-job` makes one.") from error
    if is_model(folder / MODEL_FOLDER):
        raise RubricatorError(f"{folder} is trained already. Bring it back, or delete its {MODEL_FOLDER} folder.")
    glove = job.options.glove and str(folder / Path(job.options.glove).name)
    options = replace(job.options, device=device or job.options.device, glove=glove)
    cache = folder / "cache"
    job = replace(
        job, model_id=new_model_id(), options=options, encoder=str(folder / OWN_ENCODER), cache_folder=str(cache)
    ).with_base_in(folder / BASE_FOLDER)
    on_gpu = choose_device(options.device).type == "cuda"
    with explain_os_errors(f"write to {folder}"), distributed.process_group(init_method, on_gpu=on_gpu):
        if distributed.processes() > 1 and options.recipe == "quick":
            raise RubricatorError("The quick recipe runs in one process. Start it with python, and not torchrun.")
        remove_links(cache)
        with tempfile.TemporaryDirectory(prefix=".draft-", dir=folder, ignore_cleanup_errors=True) as draft:
            run_job(job, Path(draft) / MODEL_FOLDER, silent if distributed.rank() else progress)
            if not distributed.rank():
                shutil.rmtree(folder / MODEL_FOLDER, ignore_errors=True)
                publish_folder(Path(draft) / MODEL_FOLDER, folder / MODEL_FOLDER)
                shutil.rmtree(cache, ignore_errors=True)
                sys.stderr.write(f"Done. Take {folder.name} back, and run `rubricator add-model PROJECT` on it.\n")


class _Terminal:
    """Prints the progress, and turns a first signal into a cancel, so that the run stops between two steps."""

    def __init__(self) -> None:
        self.is_stopping, self._printed_at = False, 0.0
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, self._on_signal)

    def report(self, step: Step) -> None:
        if self.is_stopping:
            raise Cancelled
        if time.monotonic() - self._printed_at > _PRINT_EVERY:
            self._printed_at = time.monotonic()
            done = f": {step.done:,} of {step.total:,}" if step.total else ""
            sys.stderr.write(f"{step.stage}{done}{'' if step.loss is None else f', loss {step.loss:.3f}'}\n")

    def _on_signal(self, *_: object) -> None:
        if self.is_stopping:
            raise KeyboardInterrupt
        self.is_stopping = True


def main() -> None:
    flags = argparse.ArgumentParser("python -m rubricator.trainer.run", description="Train a saved job.")
    flags.add_argument("job", type=Path, help="its folder")
    flags.add_argument("--device", choices=DEVICES, help="if not the one that the job names")
    flags.add_argument("--init-method", metavar="URL", help="where the processes meet, if not at torchrun's port")
    arguments = flags.parse_args()
    os.environ["HF_HUB_OFFLINE"] = "1"  # a job holds all that it needs, so nothing that it names is fetched
    terminal = _Terminal()
    try:
        with gpu.listening(lambda reason: sys.stderr.write(f"Note: {reason}\n")):
            run_folder(arguments.job.resolve(), arguments.device, arguments.init_method, terminal.report)
    except RubricatorError as error:
        flag = " The flag for that is --device cpu." if error.remedy is Remedy.CHOOSE_DEVICE else ""
        sys.exit(f"Error: {error}{flag}")
    except (Cancelled, KeyboardInterrupt, RuntimeError):  # under torchrun, the others fail once the first has left
        if not terminal.is_stopping:
            raise
        sys.exit("Stopped. The same command goes on from the last checkpoint.")


if __name__ == "__main__":
    main()

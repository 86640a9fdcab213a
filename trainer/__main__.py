"""The trainer's loop. `rubricator.core.inference.trainer_process` describes what it reads and writes."""

import json
import logging
import os
import queue
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path
from typing import Any, TextIO

import psutil

from rubricator.core.training.job import MODEL_FOLDER, Job
from rubricator.core.util import gpu
from rubricator.core.util.errors import Cancelled, explain_os_errors, is_expected, remedy_of
from rubricator.core.util.log import log_failure, start_logging
from rubricator.core.util.priority import lower_thread_priority
from rubricator.core.util.progress import Step

_log = logging.getLogger("rubricator.trainer")


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the parent to act on
    start_logging("The trainer")
    requests, replies = _take_standard_streams()
    waiting: queue.Queue[dict[str, Any]] = queue.Queue()
    cancelled = threading.Event()
    threading.Thread(target=_listen, args=(requests, waiting, cancelled), daemon=True).start()

    # Imported late, so that a closed stdin ends the process even during these seconds.
    from rubricator.trainer.devices import describe_torch
    from rubricator.trainer.entailment import convert_entailment_model
    from rubricator.trainer.jobs import convert_encoder, release_gpu_memory, run_job, start_shared_threads, warm_up

    def reply(message: dict[str, Any]) -> None:
        replies.write(json.dumps(message) + "\n")
        replies.flush()

    def progress(step: Step) -> None:
        if cancelled.is_set():
            raise Cancelled
        reply({"step": asdict(step)})

    def serve(request: dict[str, Any]) -> None:
        try:
            with explain_os_errors("save the model"), gpu.listening(lambda reason: reply({"fallback": reason})):
                if "describe" in request or "cancel" in request:
                    reply(describe_torch() if "describe" in request else {"cancelled": True})
                    return
                if "convert" in request:
                    convert = convert_entailment_model if request.get("entailment") else convert_encoder
                    convert(Path(request["convert"]), Path(request["to"]), progress)
                else:
                    run_job(Job.load(Path(request["train"])), Path(request["train"]) / MODEL_FOLDER, progress)
            reply({"done": True})
        except Cancelled:
            pass  # the cancel is next in the queue, and is answered there
        except Exception as error:
            log_failure(_log, "A job", error)
            unexpected = f"Training failed ({type(error).__name__}: {error}). The project is as it was."
            reply({"error": str(error) if is_expected(error) else unexpected, "remedy": remedy_of(error)})

    start_shared_threads()
    low_priority_thread = ThreadPoolExecutor(1, initializer=lower_thread_priority)
    while True:
        if waiting.empty():
            warm_up()
        request = waiting.get()
        is_low = request.get("low_priority", False)
        if sys.platform == "win32":  # where a process can take its priority back
            psutil.Process().nice(psutil.BELOW_NORMAL_PRIORITY_CLASS if is_low else psutil.NORMAL_PRIORITY_CLASS)
        low_priority_thread.submit(serve, request).result() if is_low else serve(request)
        release_gpu_memory()


def _take_standard_streams() -> tuple[TextIO, TextIO]:
    """Private copies of stdin and stdout, so that nothing a library reads or prints gets among the messages."""
    requests, replies = os.fdopen(os.dup(0), encoding="utf-8"), os.fdopen(os.dup(1), "w", encoding="utf-8")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(sys.stderr.fileno(), 1)
    return requests, replies


def _listen(requests: TextIO, waiting: queue.Queue[dict[str, Any]], cancelled: threading.Event) -> None:
    for line in requests:
        request = json.loads(line)
        if "cancel" in request:
            cancelled.set()
        else:
            cancelled.clear()
        waiting.put(request)
    os._exit(0)


if __name__ == "__main__":
    main()

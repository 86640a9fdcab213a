"""An encoder's weights at one byte each, which a CPU runs about twice as fast. It is made once for each encoder."""

import contextlib
import logging
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from rubricator.core.inference.encoder_files import EncoderFiles
from rubricator.core.inference.external_data import load_whole
from rubricator.core.inference.tokens import Floats
from rubricator.core.util.files import rename_with_retries
from rubricator.core.util.log import log_failure, start_logging
from rubricator.core.util.progress import Progress, Step

SMALLEST_BYTES = 5_000_000  # a smaller encoder is fast as it is
_LEAST_LIKENESS = 0.97  # the mean cosine of a token's two states
_TRIED_ON = "The parcel came three weeks late, and we prove that its spectrum is bounded below. Refund, please!"
_UNFIT, _PARTLY = 3, 4  # exit codes: the states are not alike, or only with some layers at full precision
_FEED_FORWARD_OUTPUT = re.compile(r"/layers?\.\d+/(output/dense|ffn/lin2|mlp/(fc2|Wo|down_proj))/")
_MOST_ATTEMPTS = 3  # in one run of the program, since every retrain asks

_log = logging.getLogger(__name__)
_failures: Counter[Path] = Counter()


def ensure_int8(files: EncoderFiles, progress: Progress) -> None:
    """If that fails, the encoder runs as it is. A process of its own keeps the long stalls out of this one.

    Only a measured loss of accuracy is remembered. After any other failure, it is tried again.
    """
    if not files.graph or not _lacks_int8(files):
        return
    target = files.int8_places()[-1]
    if _unfit_marker(files).exists() or _failures[target] >= _MOST_ATTEMPTS:
        return
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
            draft = Path(scratch) / target.name
            outcome = _run([files.graph, files.tokenizer, draft], progress)
            if outcome in (0, _PARTLY):
                rename_with_retries(draft, target.with_name(f"partly-{target.name}") if outcome else target)
                return
            _log.warning("Quantising %s ended with exit code %d", files.name, outcome)
            if outcome == _UNFIT:
                _unfit_marker(files).touch()
    except OSError as error:
        log_failure(_log, "Quantising", error)
    _failures[target] += 1


def int8_warning(files: EncoderFiles) -> str:
    """If quantising has failed in this run of the program, what that means for the person."""
    if not _lacks_int8(files) or not _failures[files.int8_places()[-1]]:
        return ""
    if _unfit_marker(files).exists():
        return "This encoder loses too much accuracy when it is quantised, so on a CPU it runs at about half speed."
    return (
        "The encoder could not be quantised, so on a CPU it runs at about half speed. "
        "Rubricator tries again when it next starts, and its log has the cause."
    )


def _lacks_int8(files: EncoderFiles) -> bool:
    return sum(path.stat().st_size for path in files.graph_files()) >= SMALLEST_BYTES and not files.int8_graph()


def _unfit_marker(files: EncoderFiles) -> Path:
    """Markers that end in `.unfit` or `.inaccurate` are ignored, since they were written after fewer attempts."""
    return files.int8_places()[-1].with_suffix(".too-inaccurate")


def _run(paths: list[Path], progress: Progress) -> int:
    command = [sys.executable, "-P", "-m", __name__, *map(str, paths)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            while True:
                progress(Step("Preparing the encoder"))
                with contextlib.suppress(subprocess.TimeoutExpired):
                    return process.wait(0.1)
        finally:
            process.kill()


def _quantise(graph: Path, tokenizer: Path, target: Path) -> int:
    from onnxruntime.quantization import quantize_dynamic

    from rubricator.core.analysis.similarity import unit
    from rubricator.core.inference.encoder import Encoder

    def states(of: Path) -> Floats:
        return unit(
            Encoder(EncoderFiles("", of, tokenizer), allow_cuda=False, int8=False).encode([_TRIED_ON])[0].states
        )

    tempfile.tempdir, exact = str(target.parent), states(graph)
    for outcome in (0, _PARTLY):
        # Given a path, it would write beside the original. Seven bits a weight keep the sums of CPUs without VNNI from
        # overflowing. ONNX Runtime's BERT fusions were slower than those that it makes when it loads a graph.
        model = load_whole(graph)
        # The inputs of these layers have outliers, which one byte cannot hold.
        spared = [node.name for node in model.graph.node if outcome and _FEED_FORWARD_OUTPUT.search(node.name)]
        quantize_dynamic(model, target, ["MatMul"], per_channel=True, reduce_range=True, nodes_to_exclude=spared)
        if (exact * states(target)).sum(1).mean() >= _LEAST_LIKENESS:
            return outcome
    return _UNFIT


if __name__ == "__main__":
    try:
        sys.exit(_quantise(*map(Path, sys.argv[1:])))
    except Exception as failure:
        start_logging("Quantising")
        log_failure(logging.getLogger("rubricator"), "Quantising", failure)
        sys.exit(1)

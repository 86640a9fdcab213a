"""Getting an encoder that is not ready yet. Nothing else uses the network."""

import io
import tempfile
from pathlib import Path
from typing import Any

from rubricator.core.errors import Cancelled, EncoderUnavailable, RubricatorError, explain_os_errors, first_line
from rubricator.core.inference import encoder_files as names
from rubricator.core.inference.encoder_files import EncoderFiles, converted_folder, find_encoder, find_weights
from rubricator.core.inference.quantising import ensure_int8
from rubricator.core.progress import Progress, Step, silent
from rubricator.core.trainer_process import TrainerProcess

DOWNLOADING = "Downloading the encoder"


def fetch_encoder(name_or_folder: str, progress: Progress = silent) -> EncoderFiles:
    files = _fetch_graph(name_or_folder, progress)
    ensure_int8(files, progress)
    return files


def _fetch_graph(name_or_folder: str, progress: Progress) -> EncoderFiles:
    """Takes the publisher's ONNX if there is one, and otherwise converts the weights."""
    if files := find_encoder(name_or_folder):
        return files
    if not find_weights(name_or_folder):
        repository = names.onnx_repository(name_or_folder)
        try:
            _download(repository, (names.HUB_GRAPH, names.TOKENIZER), progress)
        except EncoderUnavailable:
            if repository != name_or_folder:
                raise
    if not find_encoder(name_or_folder):
        _convert(name_or_folder, fetch_weights(name_or_folder, progress), progress)
    files = find_encoder(name_or_folder)
    assert files
    return files


def fetch_weights(name_or_folder: str, progress: Progress = silent) -> Path:
    """The folder that torch loads the encoder from, for the recipes that need more than its ONNX."""
    if not find_weights(name_or_folder) and not names.is_folder(name_or_folder):
        _download(name_or_folder, names.WEIGHT_FILES, progress)
    if folder := find_weights(name_or_folder):
        return folder
    raise EncoderUnavailable(
        f"This recipe needs the encoder's {', '.join(names.WEIGHT_FILES)}, which {name_or_folder} lacks. "
        "Choose another encoder or recipe."
    )


def _download(repository: str, files: tuple[str, ...], progress: Progress) -> None:
    from huggingface_hub import hf_hub_download
    from tqdm import tqdm

    class Reporter(tqdm):  # type: ignore[type-arg]
        def __init__(self, **options: Any) -> None:
            super().__init__(total=options.get("total"), initial=options.get("initial", 0), file=io.StringIO())

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            progress(Step(DOWNLOADING, int(self.n), int(self.total or 0), unit="B"))

    progress(Step(DOWNLOADING, unit="B"))
    try:
        for file in files:
            hf_hub_download(repository, file, tqdm_class=Reporter)
    except Cancelled:
        raise
    except Exception as error:  # the hub client raises many unrelated types
        reason = first_line(error.__cause__ or error).rstrip(".")
        raise EncoderUnavailable(
            f"Cannot download the encoder {repository} from huggingface.co ({reason}). "
            f"Check the name and the connection, or use a local folder that holds its {' and '.join(files)}."
        ) from error


def _convert(name: str, weights: Path, progress: Progress) -> None:
    target = converted_folder(weights)
    with explain_os_errors(f"keep the converted encoder in {target.parent}"):
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=target.parent) as draft, TrainerProcess() as trainer:
            try:
                trainer.convert(weights, Path(draft) / "encoder", progress)
            except RubricatorError as error:
                raise EncoderUnavailable(f"Cannot use the encoder {name}. {error}") from error
            if not target.is_dir():  # another process may have been quicker
                (Path(draft) / "encoder").rename(target)

"""Getting an encoder that is not ready yet. Nothing else uses the network."""

import io
import tempfile
from pathlib import Path, PurePosixPath
from typing import Any

from rubricator.core.inference import encoder_files as names
from rubricator.core.inference.encoder_files import EncoderFiles, converted_folder, find_encoder, find_weights
from rubricator.core.inference.external_data import external_data
from rubricator.core.inference.quantising import ensure_int8
from rubricator.core.inference.trainer_process import TrainerProcess
from rubricator.core.util.errors import Cancelled, EncoderUnavailable, RubricatorError, explain_os_errors, first_line
from rubricator.core.util.files import rename_with_retries
from rubricator.core.util.progress import Progress, Step, silent

DOWNLOADING = "Downloading the encoder"


def fetch_encoder(name_or_folder: str, progress: Progress = silent) -> EncoderFiles:
    """If the hub has lost a pinned commit, the newest stands in for it. A model refuses files that differ."""
    name, revision = names.unpinned(name_or_folder)
    try:
        files = _fetch_graph(name_or_folder, progress)
    except EncoderUnavailable:
        if not revision:
            raise
        files = _fetch_graph(name, progress)
    ensure_int8(files, progress)
    return files


def _fetch_graph(name_or_folder: str, progress: Progress) -> EncoderFiles:
    """Takes the publisher's ONNX if there is one, and otherwise converts the weights."""
    if files := find_encoder(name_or_folder):
        return files
    name, revision = names.unpinned(name_or_folder)
    if names.find_graph(name_or_folder) or not find_weights(name_or_folder):
        repository = names.onnx_repository(name)
        try:
            _download_graph(repository, revision, progress)
        except EncoderUnavailable:
            if (repository != name and not revision) or names.find_graph(name_or_folder):
                raise
    if not find_encoder(name_or_folder):
        _convert(name, fetch_weights(name_or_folder, progress), progress)
    files = find_encoder(name_or_folder)
    assert files
    return files


def fetch_weights(name_or_folder: str, progress: Progress = silent) -> Path:
    """The folder that torch loads the encoder from, for the recipes that need more than its ONNX."""
    if not find_weights(name_or_folder) and not names.is_folder(name_or_folder):
        name, revision = names.unpinned(name_or_folder)
        _download(name, names.WEIGHT_FILES, revision, progress)
    if folder := find_weights(name_or_folder):
        return folder
    raise EncoderUnavailable(
        f"This recipe needs the encoder's {', '.join(names.WEIGHT_FILES)}, which {name_or_folder} lacks. "
        "Choose another encoder or recipe."
    )


def _download_graph(repository: str, revision: str | None, progress: Progress) -> None:
    graph, _ = _download(repository, (names.HUB_GRAPH, names.TOKENIZER), revision, progress)
    beside = tuple(str(PurePosixPath(names.HUB_GRAPH).parent / name) for name in external_data(graph))
    _download(repository, beside, revision, progress)


def _download(repository: str, files: tuple[str, ...], revision: str | None, progress: Progress) -> list[Path]:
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
        return [Path(hf_hub_download(repository, file, revision=revision, tqdm_class=Reporter)) for file in files]
    except Cancelled:
        raise
    except Exception as error:  # the hub client raises many unrelated types
        reason = first_line(error.__cause__ or error).rstrip(".")
        raise EncoderUnavailable(
            f"Cannot download the encoder {names.pinned(repository, revision)} from huggingface.co ({reason}). "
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
                rename_with_retries(Path(draft) / "encoder", target)

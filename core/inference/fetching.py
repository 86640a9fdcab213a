"""Getting an encoder that is not ready yet."""

import tempfile
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PurePosixPath

from rubricator.core.inference import encoder_files as names
from rubricator.core.inference.encoder_files import EncoderFiles, converted_folder, find_encoder, find_weights
from rubricator.core.inference.encoder_settings import MODULES, OPTIONAL_FILES, module_files
from rubricator.core.inference.external_data import external_data
from rubricator.core.inference.hub import (
    DOWNLOADING,
    GOING_WITHOUT,
    NotOnHub,
    download,
    download_if_published,
    require_hub,
)
from rubricator.core.inference.quantising import ensure_int8
from rubricator.core.inference.trainer_process import TrainerProcess
from rubricator.core.inference.views import SECOND, View, second_reference
from rubricator.core.util.errors import EncoderUnavailable, RubricatorError, explain_os_errors
from rubricator.core.util.files import rename_with_retries
from rubricator.core.util.progress import Progress, Step, silent

_PAUSE_AFTER_FAILURE, _PAUSE_AFTER_CANCEL = 600, 24 * 3600  # seconds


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


def fetch_if_possible(name_or_folder: str, reason: str, progress: Progress) -> EncoderFiles | None:
    """An encoder that the work can do without. A download that failed is not tried again at once."""
    from huggingface_hub import is_offline_mode

    if names.is_folder(name_or_folder) or find_encoder(name_or_folder):
        return fetch_encoder(name_or_folder, progress)
    with suppress(OSError, ValueError):
        if time.time() < float(_postponement(name_or_folder).read_bytes()):
            return None
    if not is_offline_mode():
        try:
            require_hub(name_or_folder, announcing := naming_download(name_or_folder, reason, progress))
            return fetch_encoder(name_or_folder, announcing)
        except EncoderUnavailable:
            postpone_download(name_or_folder, _PAUSE_AFTER_FAILURE)
    progress(Step(f"{GOING_WITHOUT} the encoder {Path(name_or_folder).name}, which could not be downloaded"))
    return None


def postpone_download(name: str, seconds: float = _PAUSE_AFTER_CANCEL) -> None:
    with suppress(OSError):
        names.shared_folder().mkdir(parents=True, exist_ok=True)
        _postponement(name).write_text(str(time.time() + seconds), encoding="utf-8")


def _postponement(name: str) -> Path:
    return names.shared_folder() / f"{Path(name).name}.not-before"


def naming_download(name: str, reason: str, progress: Progress) -> Progress:
    """For a download that the person did not ask for. Its first step comes before its first request."""
    stage = f"{DOWNLOADING} {Path(name).name}, {reason}"
    return lambda step: progress(replace(step, stage=stage) if step.stage == DOWNLOADING else step)


def fetch_second(views: Iterable[View], first: EncoderFiles, progress: Progress) -> None:
    """The second encoder of a model that reads one."""
    for view in views:
        if view.kind == SECOND:
            fetch_encoder(second_reference(first, view.revision), progress)


def _fetch_graph(name_or_folder: str, progress: Progress) -> EncoderFiles:
    """Takes the publisher's ONNX. It converts the weights only where there is none, or in the hub's offline mode."""
    from huggingface_hub import is_offline_mode

    name, revision = names.unpinned(name_or_folder)
    if files := find_encoder(name_or_folder):
        return files
    if not names.is_folder(name) and not (is_offline_mode() and find_weights(name_or_folder)):
        repository = names.onnx_repository(name)
        try:
            _download_graph(repository, revision, progress)
        except NotOnHub:
            if (repository != name and not revision) or names.find_graph(name_or_folder):
                raise
    if not find_encoder(name_or_folder):
        weights = fetch_weights(name_or_folder, progress)
        convert(name, weights, converted_folder(weights), progress)
    files = find_encoder(name_or_folder)
    assert files
    if lacks_settings(files) and not is_offline_mode():
        _download_settings(files, progress)
    return find_encoder(name_or_folder) or files


def fetch_chosen(name_or_folder: str, progress: Progress) -> EncoderFiles:
    """An encoder that was just chosen also gets the settings that an earlier download left out, if the hub answers."""
    if lacks_settings(files := fetch_encoder(name_or_folder, progress)):
        with suppress(EncoderUnavailable):
            require_hub(files.name, progress)
            _download_settings(files, progress)
    return fetch_encoder(name_or_folder, progress)


def lacks_settings(files: EncoderFiles) -> bool:
    """Earlier releases downloaded none."""
    from huggingface_hub import try_to_load_from_cache

    if not files.revision or files.name == names.DEFAULT_ENCODER:
        return False
    listed = try_to_load_from_cache(files.name, MODULES, revision=files.revision)
    if isinstance(listed, str):
        return not all((Path(listed).parent / each).is_file() for each in module_files(Path(listed).parent))
    return listed is None


def _download_settings(files: EncoderFiles, progress: Progress) -> None:
    """The list of modules comes after the optional files, so that it shows that those were sought."""
    for name in OPTIONAL_FILES:
        download_if_published(files.name, name, str(files.revision), progress)
    if listed := download_if_published(files.name, MODULES, str(files.revision), progress):
        for name in module_files(listed.parent):
            download_if_published(files.name, name, str(files.revision), progress)


def fetch_weights(name_or_folder: str, progress: Progress = silent) -> Path:
    """The folder that torch loads the encoder from, for the recipes that need more than its ONNX."""
    if not find_weights(name_or_folder) and not names.is_folder(name_or_folder):
        name, revision = names.unpinned(name_or_folder)
        download(name, names.WEIGHT_FILES, revision, progress)
    if folder := find_weights(name_or_folder):
        return folder
    raise EncoderUnavailable(
        f"This recipe needs the encoder's {', '.join(names.WEIGHT_FILES)}, which {name_or_folder} lacks. "
        "Choose another encoder or recipe."
    )


def _download_graph(repository: str, revision: str | None, progress: Progress) -> None:
    graph, _ = download(repository, (names.HUB_GRAPH, names.TOKENIZER), revision, progress)
    beside = tuple(str(PurePosixPath(names.HUB_GRAPH).parent / name) for name in external_data(graph))
    download(repository, beside, revision, progress)


def convert(name: str, weights: Path, target: Path, progress: Progress, *, entailment: bool = False) -> None:
    kind = "sentiment model" if entailment else "encoder"
    with explain_os_errors(f"keep the converted {kind} in {target.parent}"):
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=target.parent) as draft, TrainerProcess() as trainer:
            try:
                trainer.convert(weights, Path(draft) / "encoder", progress, entailment=entailment)
            except RubricatorError as error:
                raise EncoderUnavailable(f"Cannot use the {kind} {name}. {error}") from error
            if not target.is_dir():  # another process may have been quicker
                rename_with_retries(Path(draft) / "encoder", target)

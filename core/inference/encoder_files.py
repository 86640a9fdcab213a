"""Finding an encoder on this computer, and downloading one that is not here. Nothing else uses the network."""

import hashlib
import io
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rubricator.core.errors import Cancelled, EncoderUnavailable
from rubricator.core.progress import Progress, Step, silent

DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
_ONNX_REPOSITORY = {DEFAULT_ENCODER: "Xenova/all-MiniLM-L6-v2"}
_TOKENIZER = "tokenizer.json"
_GRAPH = "onnx/model.onnx"


@dataclass(frozen=True)
class EncoderFiles:
    name: str
    graph: Path
    tokenizer: Path

    def fingerprint(self) -> str:
        """Tells encoders apart by content, so that a copied folder is still the same encoder."""
        digests = []
        for path in (self.graph, self.tokenizer):
            with path.open("rb") as file:
                digests.append(hashlib.file_digest(file, "sha256").hexdigest()[:12])
        return "".join(digests)


def encoder_reference(name_or_folder: str) -> str:
    """What a project stores: a hub name as it is, and a folder checked and made absolute."""
    if not _is_folder(name_or_folder):
        return name_or_folder
    return _in_folder(Path(name_or_folder).resolve()).name


def find_encoder(name_or_folder: str) -> EncoderFiles | None:
    """The encoder's files, or None if they have yet to be downloaded."""
    if _is_folder(name_or_folder):
        return _in_folder(Path(name_or_folder))
    from huggingface_hub import try_to_load_from_cache

    repository = _ONNX_REPOSITORY.get(name_or_folder, name_or_folder)
    graph, tokenizer = (try_to_load_from_cache(repository, file) for file in (_GRAPH, _TOKENIZER))
    if isinstance(graph, str) and isinstance(tokenizer, str):
        return EncoderFiles(name_or_folder, Path(graph), Path(tokenizer))
    return None


def fetch_encoder(name_or_folder: str, progress: Progress = silent) -> EncoderFiles:
    """The encoder's files, downloaded first if they are not here."""
    return find_encoder(name_or_folder) or _download(name_or_folder, progress)


def _is_folder(name_or_folder: str) -> bool:
    """Whatever cannot be a hub name is taken for a folder, so that a mistyped path is never sent out."""
    parts = name_or_folder.split("/")
    plain = all(part and part[0].isalnum() and not set(part) & set("\\: ") for part in parts)
    return Path(name_or_folder).exists() or len(parts) > 2 or not plain


def _in_folder(folder: Path) -> EncoderFiles:
    if not folder.is_dir():
        raise EncoderUnavailable(f"The encoder folder {folder} does not exist. Put it back or choose another.")
    graph = next((path for path in (folder / "model.onnx", folder / _GRAPH) if path.is_file()), None)
    if graph is None or not (folder / _TOKENIZER).is_file():
        raise EncoderUnavailable(f"{folder} is not an encoder: it must hold {_TOKENIZER}, and model.onnx or {_GRAPH}.")
    return EncoderFiles(str(folder), graph, folder / _TOKENIZER)


def _download(name: str, progress: Progress) -> EncoderFiles:
    from huggingface_hub import hf_hub_download
    from tqdm import tqdm

    repository = _ONNX_REPOSITORY.get(name, name)
    stage = "Downloading the encoder"

    class Reporter(tqdm):  # type: ignore[type-arg]
        def __init__(self, **options: Any) -> None:
            super().__init__(total=options.get("total"), initial=options.get("initial", 0), file=io.StringIO())

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            progress(Step(stage, int(self.n), int(self.total or 0), unit="B"))

    progress(Step(stage, unit="B"))
    try:
        graph, tokenizer = (hf_hub_download(repository, file, tqdm_class=Reporter) for file in (_GRAPH, _TOKENIZER))
    except Cancelled:
        raise
    except Exception as error:  # the hub client raises many unrelated types
        reason = str(error.__cause__ or error).strip().partition("\n")[0].rstrip(".")
        raise EncoderUnavailable(
            f"Cannot download the encoder {repository} from huggingface.co ({reason}). "
            f"Check the connection, or use a local folder that holds its {_TOKENIZER} and {_GRAPH}."
        ) from error
    return EncoderFiles(name, Path(graph), Path(tokenizer))

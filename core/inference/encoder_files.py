"""Where an encoder's files are on this computer."""

import hashlib
import json
import re
import sys
from dataclasses import dataclass, field, replace
from pathlib import Path

from platformdirs import user_cache_path

from rubricator.core.inference.encoder_settings import EncoderSettings
from rubricator.core.inference.external_data import external_data
from rubricator.core.util.errors import EncoderUnavailable
from rubricator.core.util.files import digest_of

DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
ENCODERS_ON_OFFER = {
    DEFAULT_ENCODER: "Fast English (90 MB)",
    "sentence-transformers/all-mpnet-base-v2": "Accurate English (440 MB, several times slower)",
    MULTILINGUAL_ENCODER: "Multilingual (480 MB, half the speed)",
}
TOKENIZER = "tokenizer.json"
CONFIG = "config.json"
GRAPH = "model.onnx"
HUB_GRAPH = "onnx/model.onnx"
WEIGHTS = "model.safetensors"  # the one format of weights that can hold no code
WEIGHT_FILES = (WEIGHTS, CONFIG, TOKENIZER)
# The installer's encoder, laid out as the hub's cache is.
INSTALLED_HUB = Path(sys.prefix, "share", "rubricator", "hub")
_PINNED = re.compile(r"([\w.-]+(?:/[\w.-]+)?)@([0-9a-f]{40})")  # a hub name, and a commit of its repository
_ONNX_REPOSITORY = {DEFAULT_ENCODER: "Xenova/all-MiniLM-L6-v2"}


@dataclass(frozen=True)
class EncoderFiles:
    name: str
    graph: Path | None
    tokenizer: Path
    revision: str | None = None  # the commit, if the files came from the hub
    settings: EncoderSettings = field(default_factory=EncoderSettings)
    may_be_partly_int8: bool = True

    @classmethod
    def in_folder(cls, folder: Path) -> "EncoderFiles":
        """As Rubricator writes them. Without a graph, it is a bare tokenizer."""
        graph = folder / GRAPH if (folder / GRAPH).is_file() else None
        return cls(str(folder), graph, folder / TOKENIZER, settings=EncoderSettings.read(folder, ""))

    def without_settings(self) -> "EncoderFiles":
        """As the models before the fourth format read every encoder."""
        return replace(self, settings=EncoderSettings(), may_be_partly_int8=False)

    def graph_files(self) -> list[Path]:
        """The graph, and the files that hold its weights."""
        return [self.graph, *(self.graph.parent / name for name in external_data(self.graph))] if self.graph else []

    def fingerprint(self) -> str:
        """Tells encoders apart by content, so that a copied folder is still the same encoder."""
        return self.digest() + self.settings.digest()

    def digest(self) -> str:
        """Of the graph and the tokenizer."""
        graph_files = self.graph_files()
        own = "".join(digest_of(path)[:12] for path in (*graph_files[:1], self.tokenizer))
        weights = "".join(map(digest_of, graph_files[1:]))
        return own + (hashlib.sha256(weights.encode()).hexdigest()[:12] if weights else "")

    def int8_places(self) -> list[Path]:
        """Beside the graph, where an exported model brings it, and where it is kept for every project."""
        names = [f"{kind}-{self.digest()}.onnx" for kind in ("partly-int8", "int8")[not self.may_be_partly_int8 :]]
        return (
            [folder / name for folder in (self.graph.parent, shared_folder()) for name in names] if self.graph else []
        )

    def int8_graph(self) -> Path | None:
        return next(filter(Path.is_file, self.int8_places()), None)

    def window_tokens(self) -> int:
        config = self.tokenizer.with_name(CONFIG)
        positions = json.loads(config.read_bytes()).get("max_position_embeddings") if config.is_file() else None
        wanted = self.settings.window_tokens
        return min(wanted, positions - 2) if positions else wanted  # some count positions from 2


def pinned(name: str, revision: str | None) -> str:
    """Wherever an encoder is named, this names one commit of it."""
    return f"{name}@{revision}" if revision and not is_folder(name) else name


def unpinned(reference: str) -> tuple[str, str | None]:
    found = _PINNED.fullmatch(reference)
    return (found[1], found[2]) if found else (reference, None)


def encoder_reference(name_or_folder: str) -> str:
    """What a project stores: a hub name as it is, and a folder checked and made absolute."""
    if not is_folder(name_or_folder):
        return unpinned(name_or_folder)[0]
    folder = str(Path(name_or_folder).resolve())
    find_encoder(folder)
    return folder


def find_encoder(name_or_folder: str) -> EncoderFiles | None:
    """The encoder's files, or None if they have yet to be downloaded or converted to ONNX."""
    name = unpinned(name_or_folder)[0]
    if ready := find_graph(name_or_folder):
        graph = ready / (HUB_GRAPH if (ready / HUB_GRAPH).is_file() else GRAPH)
        files = _published(name, ready, graph, ready / TOKENIZER)
        missing = [path for path in files.graph_files() if not path.is_file()]
        if missing and is_folder(name):
            raise EncoderUnavailable(f"The encoder {name} lacks {missing[0].name}, which holds its weights.")
        return None if missing else files
    weights = find_weights(name_or_folder)
    if weights is None and is_folder(name_or_folder):
        if not Path(name_or_folder).is_dir():
            raise EncoderUnavailable(
                f"The encoder folder {name_or_folder} does not exist. Put it back or choose another."
            )
        raise EncoderUnavailable(
            f"{name_or_folder} is not an encoder: it must hold {TOKENIZER}, "
            f"and either {GRAPH}, {HUB_GRAPH}, or {WEIGHTS} with {CONFIG}."
        )
    if weights and (converted := converted_folder(weights)).is_dir():
        return _published(name, weights, converted / GRAPH, converted / TOKENIZER)
    return None


def _published(name: str, folder: Path, graph: Path, tokenizer: Path) -> EncoderFiles:
    return EncoderFiles(
        name, graph, tokenizer, None if is_folder(name) else folder.name, EncoderSettings.read(folder, name)
    )


def find_graph(name_or_folder: str) -> Path | None:
    """The folder with the publisher's own ONNX graph."""
    name = unpinned(name_or_folder)[0]
    ready = _folder_with(name_or_folder, (HUB_GRAPH, TOKENIZER), onnx_repository(name))
    return ready or _folder_with(name_or_folder, (GRAPH, TOKENIZER), name)


def cached_revisions(name: str) -> list[str]:
    """The commits of a hub encoder that this computer has files of."""
    from huggingface_hub.constants import HF_HUB_CACHE
    from huggingface_hub.file_download import repo_folder_name

    folders = [repo_folder_name(repo_id=each, repo_type="model") for each in {name, onnx_repository(name)}]
    places = [Path(cache, folder) for cache in (HF_HUB_CACHE, INSTALLED_HUB) for folder in folders]
    return [path.name for place in places for path in place.glob("snapshots/*")]


def find_weights(name_or_folder: str) -> Path | None:
    """The folder that torch can load the encoder from."""
    return _folder_with(name_or_folder, WEIGHT_FILES, unpinned(name_or_folder)[0])


def weights_reference(reference: str) -> str:
    """Without its commit, if that may be one of the repository that only the ONNX graph comes from."""
    name = unpinned(reference)[0]
    return reference if onnx_repository(name) == name else name


def converted_folder(weights: Path) -> Path:
    """Where the ONNX form of these weights is kept, for every project."""
    stat = (weights / WEIGHTS).stat()
    key = hashlib.sha256(f"{weights.resolve()} {stat.st_size} {stat.st_mtime_ns}".encode()).hexdigest()[:24]
    return shared_folder() / key


def shared_folder() -> Path:
    return user_cache_path("rubricator", appauthor=False) / "encoders"


def onnx_repository(name: str) -> str:
    return _ONNX_REPOSITORY.get(name, name)


def is_folder(name_or_folder: str) -> bool:
    """Whatever cannot be a hub name is taken for a folder, so that a mistyped path is never sent out."""
    if Path(name_or_folder).is_absolute():
        return True
    from huggingface_hub.utils import validate_repo_id  # type: ignore[attr-defined]

    try:
        validate_repo_id(unpinned(name_or_folder)[0])
    except ValueError:
        return True
    return Path(name_or_folder).exists()


def _folder_with(name_or_folder: str, files: tuple[str, ...], repository: str) -> Path | None:
    """The last of the files must be at the folder's top level."""
    if is_folder(name_or_folder):
        folders = [Path(name_or_folder)]
    else:
        from huggingface_hub import try_to_load_from_cache

        revision = unpinned(name_or_folder)[1]
        found = (try_to_load_from_cache(repository, files[-1], cache, revision) for cache in (None, INSTALLED_HUB))
        folders = [Path(each).parent for each in found if isinstance(each, str)]
    return next((folder for folder in folders if all((folder / file).is_file() for file in files)), None)

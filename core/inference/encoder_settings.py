"""How an encoder's makers mean it to be used, in the files that sentence-transformers keeps beside the weights."""

import hashlib
import json
import re
import shutil
from collections.abc import Callable
from dataclasses import astuple, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from rubricator.core.inference.splitter import WINDOW_TOKENS
from rubricator.core.inference.tokens import Floats
from rubricator.core.util.files import digest_of

MODULES = "modules.json"
OPTIONAL_FILES = (_LENGTH, _PROMPTS, _TOKENIZER_CONFIG) = (
    "sentence_bert_config.json",
    "config_sentence_transformers.json",
    "tokenizer_config.json",
)
_MODULE_FILES = {
    "Transformer": (),
    "Pooling": ("config.json",),
    "Dense": ("config.json", "model.safetensors"),
    "Normalize": (),
}
_LONGEST_WINDOW = 512  # attention's cost grows with its square
_PROMPT_NAMES = ("classification", "clustering", "document", "passage")
# Their makers name these on the model's page alone.
_PREFIXES = {
    r"(multilingual-)?e5-(small|base|large)(-v2|-unsupervised)?": "query: ",
    r"nomic-embed-text.*": "classification: ",
}
_POOLINGS: dict[str, Callable[[Floats], Floats]] = {
    "mean": lambda states: states.mean(0),
    "mean_sqrt_len": lambda states: states.sum(0) / len(states) ** 0.5,
    "weightedmean": lambda states: np.average(states, 0, np.arange(1, len(states) + 1, dtype=np.float32)),
    "max": lambda states: states.max(0),
    "cls": lambda states: states[0],
    "lasttoken": lambda states: states[-1],
}
_ACTIVATIONS: dict[str, Callable[[Floats], Floats]] = {"Identity": lambda values: values, "Tanh": np.tanh}


@dataclass(frozen=True)
class DenseLayer:
    weights: Path
    activation: str


@dataclass(frozen=True)
class EncoderSettings:
    """The defaults are those of an encoder that states none."""

    window_tokens: int = WINDOW_TOKENS
    prefix: str = ""
    lower_case: bool = False
    pooling: str = "mean"
    pools_prefix: bool = True
    dense: tuple[DenseLayer, ...] = ()
    problem: str = ""  # why it cannot be used as its makers meant

    @classmethod
    def read(cls, folder: Path, name: str) -> "EncoderSettings":
        by_name = (prefix for family, prefix in _PREFIXES.items() if re.fullmatch(family, Path(name).name.lower()))
        settings = cls(prefix=next(by_name, ""))
        try:
            return settings._with_files(folder) if (folder / MODULES).is_file() else settings
        except OSError as error:
            return cls(problem=f"it lacks {Path(error.filename).relative_to(folder).as_posix()}")
        except NotImplementedError as error:
            return cls(problem=f"it needs {error}, which Rubricator does not have")
        except (ValueError, KeyError, TypeError, AttributeError):
            return cls(problem=f"its {MODULES}, or a file that goes with it, is damaged")

    def digest(self) -> str:
        """Empty for the defaults."""
        layers = [(digest_of(layer.weights), layer.activation) for layer in self.dense]
        described = repr([astuple(replace(self, dense=())), layers]).encode()
        return "" if self == EncoderSettings() else f"-{hashlib.sha256(described).hexdigest()[:8]}"

    def for_tuning(self) -> "EncoderSettings":
        """Fine-tuning teaches the encoder to be read by the mean of its states."""
        return replace(self, pooling="mean", pools_prefix=True, dense=())

    def save(self, folder: Path) -> None:
        if not self.digest():
            return
        modules = {"": "Transformer", "1_Pooling": "Pooling"}
        files: dict[str, Any] = {
            _LENGTH: {"max_seq_length": self.window_tokens, "do_lower_case": self.lower_case},
            _PROMPTS: {"prompts": {"document": self.prefix}},
            "1_Pooling/config.json": {"pooling_mode": self.pooling, "include_prompt": self.pools_prefix},
        }
        for number, layer in enumerate(self.dense, 2):
            modules[path := f"{number}_Dense"] = "Dense"
            files[f"{path}/config.json"] = {"activation_function": layer.activation}
            (folder / path).mkdir(exist_ok=True)
            shutil.copyfile(layer.weights, folder / path / "model.safetensors")
        files[MODULES] = [{"path": path, "type": kind} for path, kind in modules.items()]
        for name, content in files.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_text(json.dumps(content), encoding="utf-8")

    def pooler(self, opening_tokens: int) -> Callable[[Floats], Floats]:
        """It moves a window's states so that their mean, which all models read, is the makers' embedding."""
        if self == self.for_tuning():
            return lambda states: states
        from safetensors.numpy import load_file

        layers = [(load_file(layer.weights), _ACTIVATIONS[layer.activation]) for layer in self.dense]
        skipped = 0 if self.pools_prefix or not self.prefix or self.pooling == "cls" else opening_tokens

        def moved(states: Floats) -> Floats:
            pooled = _POOLINGS[self.pooling](states[min(skipped, len(states) - 1) :])
            for tensors, activation in layers:
                weight = tensors["linear.weight"].astype(np.float32).T
                states, pooled = states @ weight, activation(pooled @ weight + tensors.get("linear.bias", 0))
            return states - states.mean(0) + pooled  # type: ignore[no-any-return]

        return moved

    def _with_files(self, folder: Path) -> "EncoderSettings":
        length, prompts, tokenizer = (_json(folder / name, optional=True) for name in OPTIONAL_FILES)
        named = {name.lower(): prompt for name, prompt in (prompts.get("prompts") or {}).items()}
        preferred = (str(prompts.get("default_prompt_name")).lower(), *_PROMPT_NAMES)
        window = length.get("max_seq_length") or tokenizer.get("model_max_length") or WINDOW_TOKENS
        found = replace(
            self,
            window_tokens=min(int(window), _LONGEST_WINDOW),
            prefix=next((str(named[name]) for name in preferred if named.get(name)), self.prefix),
            lower_case=bool(length.get("do_lower_case")),
        )
        for kind, path in _modules(folder):
            if kind not in _MODULE_FILES:
                raise NotImplementedError(f"a {kind} module")
            config = _json(folder / path / "config.json") if _MODULE_FILES[kind] else {}
            if kind == "Pooling":
                found = replace(found, pooling=_pooling(config), pools_prefix=bool(config.get("include_prompt", True)))
            elif kind == "Dense":
                if (activation := config["activation_function"].rpartition(".")[2]) not in _ACTIVATIONS:
                    raise NotImplementedError(f"the activation {activation}")
                (weights := folder / path / "model.safetensors").stat()
                found = replace(found, dense=(*found.dense, DenseLayer(weights, activation)))
        return found


def module_files(folder: Path) -> list[str]:
    """Those that the folder's list of modules calls for. A damaged list calls for none, and is refused when read."""
    try:
        return [f"{path}/{name}" for kind, path in _modules(folder) for name in _MODULE_FILES.get(kind, ())]
    except (ValueError, KeyError, TypeError, AttributeError):
        return []


def _modules(folder: Path) -> list[tuple[str, str]]:
    """Each one's kind, and its folder."""
    modules = [(each["type"].rpartition(".")[2], each["path"]) for each in _json(folder / MODULES)]
    if not all(re.fullmatch(r"[\w-]*", path) for _, path in modules):
        raise ValueError("a module lies outside the folder")
    return modules


def _pooling(config: dict[str, Any]) -> str:
    """Older files have a flag for each kind."""
    flagged = [
        name.removeprefix("pooling_mode_")
        for name, is_on in config.items()
        if name.startswith("pooling_mode_") and is_on
    ]
    named = config.get("pooling_mode") or flagged
    modes = [re.sub(r"_tokens?$", "", mode) for mode in ([named] if isinstance(named, str) else named)]
    if len(modes) != 1 or modes[0] not in _POOLINGS:
        raise NotImplementedError(f"pooling by {' and '.join(modes) or 'an unnamed method'}")
    return modes[0]


def _json(path: Path, *, optional: bool = False) -> Any:
    return {} if optional and not path.is_file() else json.loads(path.read_bytes())

"""An entailment model at work: how far a premise bears a hypothesis out."""

import os
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rubricator.core.inference.encoder_files import (
    GRAPH,
    TOKENIZER,
    WEIGHT_FILES,
    EncoderFiles,
    converted_folder,
    find_weights,
    is_folder,
)
from rubricator.core.inference.fetching import convert, naming_download
from rubricator.core.inference.hub import download, require_hub
from rubricator.core.inference.quantising import ensure_int8
from rubricator.core.inference.runtime import open_session, run
from rubricator.core.inference.splitter import Ids, Splitter
from rubricator.core.inference.tokens import Floats
from rubricator.core.util.errors import EncoderUnavailable, first_line
from rubricator.core.util.progress import Progress, Step

ENTAILMENT_MODEL, ENTAILMENT_MEGABYTES = "MoritzLaurer/deberta-v3-xsmall-zeroshot-v1.1-all-33", 150
MODEL_VARIABLE = "RUBRICATOR_SENTIMENT_MODEL"  # a folder to read it from, on a computer with no network
OUTPUTS = ["logits", "states", "attention"]
WINDOW_TOKENS = 200  # of a premise
_SUBJECT_TOKENS = 32
_CONVERTED = ".entailment-2"  # raise it when the graph changes


class Hypothesis(NamedTuple):
    ids: Ids
    subject: slice  # of its tokens


class Judgement(NamedTuple):
    log_odds: float  # that the premise bears the hypothesis out
    focus: Floats  # [the premise's tokens]: how much each attends to the hypothesis's subject
    summary: Floats  # the mean states of the premise and of the hypothesis


class Entailment:
    """It reads one pair at a time, on one core, so that no result depends on another text. Threads may share it."""

    def __init__(self, files: EncoderFiles, *, int8: bool = True) -> None:
        assert files.graph
        try:
            quantised = files.int8_graph() if int8 else None
            self.fingerprint = files.digest() + "-int8" * bool(quantised)
            self.splitter = Splitter(files.tokenizer, window_tokens=WINDOW_TOKENS)
            self._session = open_session(quantised or files.graph, allow_cuda=False, threads=1)
            self.judge(self.splitter.split("a").windows[0], self.hypothesis("a", "a", "a"))
        except Exception as error:  # both libraries raise bare exceptions
            raise EncoderUnavailable(
                f"Cannot load the sentiment model in {files.graph.parent} ({first_line(error)})."
            ) from error

    def hypothesis(self, opening: str, subject: str, claim: str) -> Hypothesis:
        before, own, after = self.splitter.token_ids([opening, subject, claim])
        own = own[:_SUBJECT_TOKENS]
        return Hypothesis(np.array([*before, *own, *after], np.int64), slice(len(before), len(before) + len(own)))

    def judge(self, premise: Ids, hypothesis: Hypothesis) -> Judgement:
        """The premise is one of the splitter's windows."""
        ids, cut = np.concatenate([premise, hypothesis.ids, premise[-1:]]), len(premise)
        log_odds, states, attention = (each[0] for each in run(self._session, {"input_ids": ids[None]}, OUTPUTS))
        focus = attention[:cut, cut:][:, hypothesis.subject].sum(1)
        return Judgement(float(log_odds), focus, np.concatenate([states[:cut].mean(0), states[cut:].mean(0)]))


def is_downloaded() -> bool:
    """Whether `fetch_entailment_model` needs no network."""
    return is_folder(name := _name()) or find_weights(name) is not None


def fetch_entailment_model(progress: Progress) -> EncoderFiles:
    """A published ONNX graph would give no states and no attention, so the weights are converted."""
    name = _name()
    if is_folder(name) and all(Path(name, file).is_file() for file in (GRAPH, TOKENIZER)):
        folder = Path(name)
    else:
        if not is_downloaded():
            _download(naming_download(name, "to tell praise from blame", progress))
        if not (weights := find_weights(name)):
            raise EncoderUnavailable(f"{MODEL_VARIABLE} names {name}, which must hold {', '.join(WEIGHT_FILES)}.")
        if not (folder := converted_folder(weights).with_suffix(_CONVERTED)).is_dir():
            convert(name, weights, folder, progress, entailment=True)
    ensure_int8(files := EncoderFiles.in_folder(folder), lambda _: progress(Step("Preparing the sentiment model")))
    return files


def _download(progress: Progress) -> None:
    try:
        require_hub(ENTAILMENT_MODEL, progress)
        download(ENTAILMENT_MODEL, WEIGHT_FILES, None, progress)
    except EncoderUnavailable as error:
        raise EncoderUnavailable(
            f"Cannot download the sentiment model {ENTAILMENT_MODEL} from huggingface.co "
            f"({first_line(error.__cause__ or error).rstrip('.')}). Check the connection."
        ) from error


def _name() -> str:
    folder = os.environ.get(MODEL_VARIABLE)
    return str(Path(folder).resolve()) if folder else ENTAILMENT_MODEL

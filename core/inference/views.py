"""The further ways in which a quick model can read a text, beside the token states of its encoder's last layer."""

from collections.abc import Sequence
from dataclasses import dataclass

from rubricator.core.inference.encoder_files import EncoderFiles, pinned

POOLED = "pooled"  # each clause, as the mean of its tokens' states in the whole text
APART = "apart"  # each clause, encoded as a text of its own
MIDDLE = "middle"  # a middle layer of the same encoder
SECOND = "second"  # another encoder, which knows more of tone

SECOND_ENCODER, SECOND_MEGABYTES = "intfloat/e5-small-v2", 135
SECOND_FOLDER = "second"  # inside an encoder's folder


@dataclass(frozen=True)
class View:
    kind: str
    # Of the second encoder.
    fingerprint: str = ""
    revision: str | None = None

    def __post_init__(self) -> None:
        if self.kind not in (POOLED, APART, MIDDLE, SECOND):
            raise ValueError(f"There is no view {self.kind}.")


def second_reference(first: EncoderFiles, revision: str | None = None) -> str:
    """An encoder's folder may bring its own. No model names another one, so none can choose what is downloaded."""
    folder = first.tokenizer.with_name(SECOND_FOLDER)
    return str(folder) if folder.is_dir() else pinned(SECOND_ENCODER, revision)


def further_reading(views: Sequence[View], context_columns: Sequence[str]) -> list[str]:
    """In words, for those who ask what a model is made of."""
    names = {POOLED: "clauses", APART: "clauses one by one", MIDDLE: "a middle layer", SECOND: "a second encoder"}
    return [*(names[view.kind] for view in views), *(f"the column '{name}'" for name in context_columns)]

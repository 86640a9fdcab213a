"""What can be chosen about a training run."""

from dataclasses import dataclass
from typing import Any, Self

from rubricator.core.util.errors import Remedy, RubricatorError

HEADS = {"glen": "GLEN", "lguided": "LguidedLearn"}
RECIPES = ("quick", "deep", "paper")
DEVICES = ("auto", "cpu", "cuda")
VARIANTS = {
    "glen": ("no-cnn", "no-text-rnn", "no-label-rnn"),
    "lguided": ("one-vector", "no-label-layer", "transformer-1", "transformer-3"),
}
MOST_EPOCHS = {"deep": 3, "paper": 30}
FEWEST_EXAMPLES = {"quick": 0, "deep": 10, "paper": 10}
_STORED_NAME = "thorough"  # what a saved job calls `cross_validated`


@dataclass(frozen=True)
class TrainOptions:
    head: str | None = None  # None: GLEN for a multi-label project, LguidedLearn for a single-label one
    recipe: str = "quick"
    device: str = "auto"
    seed: int = 0
    names_only: bool = False  # leaves the examples out, for a first model that need not wait for them to be encoded
    encoder: str | None = None  # switches the project to this one
    variant: str | None = None
    glove: str | None = None  # a text file of word vectors
    epochs: int | None = None  # at most
    cross_validated: bool = False  # a quick run that holds out every example in turn
    force: bool = False  # the model is activated even if it is clearly worse
    most_examples: int | None = None
    clean: bool = False  # the paper recipe skips function words, marks and rare words
    dropout: float | None = None  # on the paper recipe's word vectors; None for the model's own
    freeze_vectors: bool = False

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> Self:
        return cls(**{"cross_validated" if name == _STORED_NAME else name: value for name, value in fields.items()})

    def as_json(self) -> dict[str, Any]:
        return {_STORED_NAME if name == "cross_validated" else name: value for name, value in vars(self).items()}

    def head_for(self, single_label: bool) -> str:
        of_variant = next((head for head, variants in VARIANTS.items() if self.variant in variants), None)
        return self.head or of_variant or ("lguided" if single_label else "glen")

    @property
    def transformer_layers(self) -> int:
        """How many of a pretrained encoder's last layers stand in for the paper's BiLSTM."""
        return {"transformer-1": 1, "transformer-3": 3}.get(self.variant or "", 0)

    def check(self, single_label: bool, examples: int) -> None:
        head = self.head_for(single_label)
        if head not in HEADS or self.recipe not in RECIPES or self.device not in DEVICES:
            raise RubricatorError(
                f"There is no model {head} with the recipe {self.recipe} on the device {self.device}."
            )
        about_words = self.glove or self.clean or self.freeze_vectors or self.dropout is not None
        if (self.variant or about_words) and self.recipe != "paper":
            raise RubricatorError(
                "Variants, word vectors, cleaning and dropout belong to the paper recipe. Choose that recipe.",
                remedy=Remedy.CHOOSE_RECIPE,
            )
        if self.variant and self.variant not in VARIANTS[head]:
            raise RubricatorError(f"{HEADS[head]} has no variant {self.variant}; it has {', '.join(VARIANTS[head])}.")
        if about_words and self.transformer_layers:
            raise RubricatorError(
                f"The variant {self.variant} has no word vectors. Leave out the GloVe file, cleaning and dropout."
            )
        if self.freeze_vectors and not self.glove:
            raise RubricatorError("Only word vectors from a file can be frozen. Give a GloVe file too.")
        if not 0 <= (self.dropout or 0) < 1:
            raise RubricatorError(f"Dropout must be at least 0 and less than 1, and {self.dropout} is not.")
        if self.epochs and self.recipe == "quick":
            raise RubricatorError(
                "The quick recipe has no epochs. Leave them out, or choose another recipe.", remedy=Remedy.CHOOSE_RECIPE
            )
        if examples < FEWEST_EXAMPLES[self.recipe]:
            raise RubricatorError(
                f"The {self.recipe} recipe needs at least {FEWEST_EXAMPLES[self.recipe]} reviewed documents, and the "
                f"project has {examples}. Review more, or use the quick recipe.",
                remedy=Remedy.CHOOSE_RECIPE,
            )

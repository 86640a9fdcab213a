"""An exported model, for use from Python. It imports neither torch nor Qt, and opens no connection.

from rubricator.core.model import Model

model = Model("my-model")
print(model.predict(["Where is my refund?"])[0]["labels"])
"""

from collections.abc import Iterable, Iterator, Mapping
from itertools import repeat
from pathlib import Path
from typing import Any

from rubricator.core.formats.record import Record
from rubricator.core.inference.bundle import exported_manifest
from rubricator.core.inference.predicting import load_predictor, predict_records

Columns = Mapping[str, Any]


class Model:
    def __init__(self, folder: str | Path) -> None:
        folder = Path(folder)
        exported_manifest(folder)
        self._predictor = load_predictor(folder)
        self.labels = [self._predictor.tree.path(label.id) for label in self._predictor.tree]
        self.context_columns = list(self._predictor.manifest.context_columns)

    def predict(
        self, texts: Iterable[str], evidence: int = 0, contexts: Iterable[Columns] | None = None
    ) -> list[dict[str, Any]]:
        """For each text, what a line of `rubricator predict` holds. `contexts` has each text's other columns."""
        return list(self.stream(texts, evidence, contexts))

    def stream(
        self, texts: Iterable[str], evidence: int = 0, contexts: Iterable[Columns] | None = None
    ) -> Iterator[dict[str, Any]]:
        """The same, one by one, for more texts than fit in memory."""
        if isinstance(texts, str):
            raise TypeError("Give a list of texts, and not one text.")
        if evidence < 0:
            raise ValueError("`evidence` is a number of words, and cannot be negative.")
        rows = zip(texts, repeat({}) if contexts is None else contexts, strict=contexts is not None)
        return predict_records(self._predictor, (_record(number, *row) for number, row in enumerate(rows, 1)), evidence)


def _record(number: int, text: str, columns: Columns) -> Record:
    if not isinstance(text, str):
        raise TypeError(f"Text {number} is a {type(text).__name__}, and not a str.")
    # Half an emoji cannot be tokenized.
    return Record(text.encode(errors="replace").decode(), str(number), meta=dict(columns))

"""Running a model over a file. Nothing here stores anything."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

from rubricator.core.analysis.metrics import Tally
from rubricator.core.domain.context import context_of
from rubricator.core.domain.documents import State
from rubricator.core.domain.labels import LabelPath, format_path, path_key
from rubricator.core.formats.record import Record, RowProblem
from rubricator.core.formats.source import Source, nothing_usable
from rubricator.core.inference.bundle import bundled_tree
from rubricator.core.inference.encoder import Encoder
from rubricator.core.inference.evidence import WordWeight
from rubricator.core.inference.fetching import fetch_encoder, fetch_second
from rubricator.core.inference.manifest import Manifest
from rubricator.core.inference.predictor import Prediction, Predictor
from rubricator.core.util.errors import Remedy, RubricatorError
from rubricator.core.util.progress import Progress, Step, silent

T = TypeVar("T")

TEXTS_A_STEP = 32
_ROWS_SEARCHED = 200
SCORING = "Scoring documents"


def load_predictor(model_folder: Path, encoder: str | None = None, progress: Progress = silent) -> Predictor:
    """`encoder` says where the model's encoder is now, if not where its manifest says."""
    tree = bundled_tree(model_folder)
    manifest = Manifest.load(model_folder)

    def shared_encoder() -> Encoder:
        files = fetch_encoder(manifest.pinned_encoder(encoder), progress)
        fetch_second(manifest.views, files, progress)
        return Encoder(manifest.as_trained(files))

    predictor = Predictor(model_folder, shared_encoder)
    if tree is not None:
        predictor.follow(tree)
    return predictor


def context_notes(source: Source, columns: Sequence[str]) -> list[str]:
    """If the file lacks columns that the model reads."""
    first = islice((row for row in source.records() if isinstance(row, Record)), _ROWS_SEARCHED if columns else 0)
    found = {name for row in first for name in columns if context_of(row.meta, [name])}
    return [
        f"The model reads the column '{name}' as context, and {source.name} has no value in it in its first rows. "
        "Suggestions may be worse without it."
        for name in columns
        if name not in found
    ]


def numbered_records(source: Source, reject: Callable[[RowProblem], object]) -> Iterator[Record]:
    """One with no id gets its place among the usable ones. Nothing is kept. A file of only problems is an error."""
    number, first_problem = 0, None
    for row in source.records():
        if isinstance(row, RowProblem):
            reject(row)
            first_problem = first_problem or row
        else:
            number += 1
            yield row if row.id else replace(row, id=str(number))
    if first_problem and not number:
        raise nothing_usable(first_problem)


def predict_records(
    predictor: Predictor, records: Iterable[Record], evidence: int = 0, *, file: str = ""
) -> Iterator[dict[str, Any]]:
    """If a file is named, each line says so."""
    tree = predictor.tree
    paths = {label.id: tree.path(label.id) for label in tree}
    origin = {"file": file.encode(errors="replace").decode()} if file else {}

    def listed(words: Iterable[WordWeight]) -> list[dict[str, Any]]:
        return [vars(word) | {"weight": weight} for word in words if (weight := round(word.weight, 6))]

    def line(record: Record, prediction: Prediction) -> dict[str, Any]:
        suggestion = prediction.suggestion
        contributions = {each: prediction.contributions(each) for each in suggestion.labels}
        scores = {label_id: round(score, 6) for label_id, score in suggestion.scores.items()}
        return {
            "id": record.id,
            "text": record.text,
            "labels": [paths[label_id] for label_id in suggestion.labels],
            "scores": {paths[label_id]: score for label_id, score in scores.items() if tree.is_leaf(label_id)},
            "branches": {paths[label_id]: score for label_id, score in scores.items() if not tree.is_leaf(label_id)},
            "evidence": {paths[each]: listed(prediction.evidence(each)[:evidence]) for each in suggestion.labels},
            "contributions": {
                paths[each]: listed(found.strongest(evidence)) if found else [] for each, found in contributions.items()
            },
            **origin,
        }

    yield from _predictions(predictor, records, line, silent, explained=evidence > 0)


def evaluate_file(predictor: Predictor, source: Source, progress: Progress = silent) -> dict[str, Any]:
    """Labels are scored as given, without their ancestors. Rows that nobody labelled are counted and left out."""
    tree, tally = predictor.tree, Tally()
    rejected: list[RowProblem] = []
    unlabelled = 0
    unknown_to_model: dict[LabelPath, str] = {}

    def labelled() -> Iterator[Record]:
        nonlocal unlabelled
        for record in numbered_records(source, rejected.append):
            unlabelled += record.state is not State.REVIEWED
            if record.state is State.REVIEWED:
                yield record

    for record, prediction in _predictions(predictor, labelled(), lambda *pair: pair, progress, explained=False):
        suggested = {path_key(tree.names(label_id)) for label_id in prediction.suggestion.labels}
        tally.add(set(map(path_key, record.labels)), suggested, set(map(path_key, record.unknown_labels)))
        unknown_to_model |= {path_key(path): format_path(path) for path in record.labels if not tree.find(path)}
    if not tally.documents:
        raise RubricatorError(
            f"{source.name} has no labels to compare with. Name their column.", remedy=Remedy.NAME_LABEL_COLUMN
        )
    leaves = {path_key(tree.names(label.id)) for label in tree if tree.is_leaf(label.id)}
    return tally.metrics(leaves) | {
        "unlabelled": unlabelled,
        "rejected": [problem.summary() for problem in rejected],
        "labels_not_in_model": sorted(unknown_to_model.values()),
    }


def _predictions(
    predictor: Predictor,
    records: Iterable[Record],
    reduce: Callable[[Record, Prediction], T],
    progress: Progress,
    *,
    explained: bool,
) -> Iterator[T]:
    """Each prediction is reduced as soon as it is made, since its attention can take a hundred megabytes."""
    records, done = iter(records), 0
    while some := list(islice(records, TEXTS_A_STEP)):
        made = (
            enumerate(predictor.explain_all(some))
            if explained
            else predictor.predict_lazily(predictor.encode(some), attention=False)
        )
        reduced = {position: reduce(some[position], prediction) for position, prediction in made}
        yield from (reduced[position] for position in range(len(some)))
        done += len(some)
        progress(Step(SCORING, done))

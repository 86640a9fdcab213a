"""Choosing the rows to erase, and working out what goes with them. Nothing here changes the project."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from rubricator.core.erasure.models import model_stores, models_to_delete
from rubricator.core.erasure.written_files import WrittenFile, written_files
from rubricator.core.formats.headings import listed
from rubricator.core.inference.training_record import TrainingRecord
from rubricator.core.privacy.row_keys import RowContent
from rubricator.core.privacy.sought_text import SoughtText
from rubricator.core.store.backups import list_backups
from rubricator.core.store.database import Database
from rubricator.core.store.erased_keys import ErasedKeys, KeyStrength
from rubricator.core.store.erasure import search
from rubricator.core.store.erasure.contents import Provenances, RowToErase, rows_to_erase
from rubricator.core.store.erasure.search import ErasureTargets
from rubricator.core.store.imports import Import
from rubricator.core.store.models import ModelInfo, ModelStore
from rubricator.core.store.question_scope import in_every_question
from rubricator.core.store.rows import read_tree
from rubricator.core.util.errors import Remedy, RubricatorError
from rubricator.core.util.progress import Progress, Step, silent

_MOST_SHOWN = 200
_EXCERPT, _BEFORE_THE_MATCH = 160, 40  # characters


@dataclass(frozen=True)
class RowChoice:
    """Give one of these. An import may come with ids, and then only its rows are meant."""

    ids: Sequence[str] = ()
    containing: str | None = None
    document_ids: Sequence[int] = ()
    imported: Import | None = None


@dataclass(frozen=True)
class ShownRow:
    id: str
    file: str
    excerpt: str
    is_hidden: bool  # it was deleted, or its import was undone


@dataclass(frozen=True)
class OutOfReach:
    """Where the rows may still be after the erasure."""

    sources: list[str]  # the files that they were imported from
    written: list[WrittenFile]
    labels: list[str]  # whose name, description or guideline has the text that was sought
    base_model: bool  # it may have learned from them in another project


@dataclass(frozen=True)
class ErasurePlan:
    targets: ErasureTargets
    containing: str | None
    rows: int
    shown: list[ShownRow]  # the first of them
    since: str | None  # when the first of their documents came
    text_hashes: list[int]
    models: list[ModelInfo]
    active_model: ModelInfo | None  # one of those that is in use, and first one that took long to train
    backups: int
    out_of_reach: OutOfReach


def plan_erasure(database: Database, choice: RowChoice, progress: Progress = silent) -> ErasurePlan:
    folder, stores = database.path.parent, model_stores(database)
    sought = None if choice.containing is None else SoughtText(choice.containing)
    record = _base_record(stores[0], folder / "models")
    targets = ErasureTargets.of(choice.document_ids) | _with_ids(database, choice)
    if choice.imported and not choice.ids:
        targets |= ErasureTargets.of((), range(choice.imported.first_row, choice.imported.last_row + 1))
    with database.read() as connection:
        if sought:
            targets |= search.containing(connection, sought, progress)
        targets, count, shown = search.completed(connection, targets), 0, list[ShownRow]()
        sources, is_in_base = dict[str, str](), False
        for count, row in enumerate(rows_to_erase(connection, targets), 1):
            if count % 500 == 1:
                progress(Step("Reading the rows", count, max(count, len(targets.rows))))
            if count <= _MOST_SHOWN:
                shown.append(ShownRow(row.versions[0].id, row.provenance.file, _excerpt(row, sought), row.is_hidden))
            sources.setdefault(row.provenance.file, row.provenance.imported_at)
            is_in_base = is_in_base or not record.is_complete or record.matches(row.versions[0].text)
        since, hashes = Provenances(connection).earliest(targets), search.text_hashes_of(connection, targets)
        trees = [read_tree(connection) for _ in in_every_question(connection)]
    models = [one for each in stores for one in models_to_delete(each, folder / "models", since, targets.documents)]
    lost = [one for each in stores if (one := each.active()) and one in models]
    out_of_reach = OutOfReach(
        list(filter(None, sources)),
        [each for each in written_files(folder) if sources and each.made_at[:19] >= min(sources.values())],
        [
            tree.path(one.id)
            for tree in trees
            for one in tree
            if sought and sought.is_in(f"{one.name}|{one.description}|{one.guideline}")
        ],
        is_in_base,
    )
    active, backups = max(lost, key=lambda each: each.has_own_encoder, default=None), len(list_backups(database.path))
    return ErasurePlan(targets, choice.containing, count, shown, since, hashes, models, active, backups, out_of_reach)


def _with_ids(database: Database, choice: RowChoice) -> ErasureTargets:
    if not choice.ids:
        return ErasureTargets()
    if not all(ids := [each.strip() for each in choice.ids]):
        raise RubricatorError("An id is empty, so nothing was erased.")
    with database.read() as connection:
        found, provenances = search.rows_by_id(connection, ids), Provenances(connection)
        erased = ErasedKeys.read(connection)
        for own_id, rows in found.items():
            content = RowContent(own_id, "", {})
            rows -= {one for one in rows if choice.imported and provenances.of_row(one).import_id != choice.imported.id}
            if not (rows or erased.digests(content, KeyStrength.NONE)):
                raise RubricatorError(f"No row has the id {own_id}, so nothing was erased.")
            files = {each.import_id: each.file for each in map(provenances.of_row, sorted(rows))}
            if len(files) > 1 and not content.has_telling_id:
                raise RubricatorError(
                    f"The id {own_id} is in {listed(list(files.values()))}, and may belong to several people. "
                    "Nothing was erased. Say which import you mean.",
                    remedy=Remedy.NAME_IMPORT,
                )
    return ErasureTargets.of((), (each for rows in found.values() for each in rows))


def _base_record(store: ModelStore, models_folder: Path) -> TrainingRecord:
    for model in store.all()[-1:]:
        if model.is_base(models_folder):
            return TrainingRecord.load(models_folder / model.id) or TrainingRecord.unrecorded(model.examples)
    return TrainingRecord()


def _excerpt(row: RowToErase, sought: SoughtText | None) -> str:
    """Its text, after the cell or the earlier version that holds what was sought, if the text does not."""
    now = row.versions[0]
    if sought and not sought.is_in(now.text) and not sought.is_in(now.id):
        places = [*now.cells.items(), ("Note", row.note)]
        places += [("Earlier", each) for old in row.versions[1:] for each in (old.text, *old.cells.values())]
        for name, value in places:
            if sought.is_in(value):
                return f"{name}: {_around(value, sought)} · {_around(now.text, None) or '(no text)'}"
    return _around(now.text, sought) or f"(no text) {_around(', '.join(filter(None, now.cells.values())), None)}"


def _around(text: str, sought: SoughtText | None) -> str:
    start = max(0, ((sought.place_in(text) if sought else 0) or 0) - _BEFORE_THE_MATCH)
    start = text.rfind(" ", max(0, start - _BEFORE_THE_MATCH), start) + 1 or start
    return "…" * bool(start) + " ".join(text[start : start + _EXCERPT].split()) + "…" * (len(text) > start + _EXCERPT)

"""A project folder: the way in for the window, the commands and scripts."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from rubricator.core.domain.change_set import ChangeSet
from rubricator.core.domain.context import CONTEXT_COLUMNS
from rubricator.core.domain.deciders import LabelSource
from rubricator.core.domain.labels import (
    Codebook,
    Label,
    LabelPath,
    LabelTree,
    checked_guideline,
    format_path,
    parse_path,
)
from rubricator.core.erasure.erasing import finish_erasure
from rubricator.core.erasure.written_files import WRITTEN_NAME, WrittenKind, note_written
from rubricator.core.formats.headings import describe_columns, find_column, listed
from rubricator.core.inference.encoder_files import DEFAULT_ENCODER, encoder_reference
from rubricator.core.inference.manifest import Manifest
from rubricator.core.inference.state_cache import SIZE_LIMIT
from rubricator.core.store import migrations
from rubricator.core.store.arrays import ArrayQueries
from rubricator.core.store.backups import BACKUPS_FOLDER, back_up_if_due, list_backups
from rubricator.core.store.bulk_edits import BulkEdits
from rubricator.core.store.copied_answers import reopen_parted_copies
from rubricator.core.store.copies import CopyQueries
from rubricator.core.store.copy_keys import refresh_copy_keys
from rubricator.core.store.database import Database, record
from rubricator.core.store.erased_keys import ERASURES
from rubricator.core.store.handed_out import HandedOut
from rubricator.core.store.imports import ImportStore
from rubricator.core.store.journal import Edit, Journal
from rubricator.core.store.label_edits import ensure_labels
from rubricator.core.store.models import ACTIVE_MODEL, ModelStore
from rubricator.core.store.queries import DocumentQueries
from rubricator.core.store.question_edits import QuestionEdits
from rubricator.core.store.review_edits import mark_document, review_document
from rubricator.core.store.rows import read_setting, read_tree, write_setting
from rubricator.core.store.sentiments import SENTIMENT_ON, SentimentStore
from rubricator.core.store.setting_names import ENCODER_CHOSEN
from rubricator.core.store.source_rows import RowStore
from rubricator.core.store.tree_edits import TreeEdits
from rubricator.core.store.vectors import VectorStore
from rubricator.core.util.errors import DamagedProject, RubricatorError, explain_os_errors
from rubricator.core.util.files import refuse_occupied, remove, remove_abandoned_drafts
from rubricator.core.util.location import refuse_links_out, remove_links, require_writable
from rubricator.core.util.locks import LOCKS_FOLDER, login_name
from rubricator.core.util.progress import Progress, silent

DATABASE_NAME = "project.db"
_LONGEST_NAME = 100
_SHOWN_OF_A_QUESTION = 40  # characters, since the title also names files
_OWNER_ALONE = 0o700


class Project:
    """One of its questions, and as it is opened the first. `question` gives another.

    Any thread may use it. Every edit is committed before its method returns.
    """

    def __init__(self, folder: Path, database: Database | None = None) -> None:
        self.folder = folder
        self.name = folder.name
        self.cache_folder = folder / "cache"
        self.models_folder = folder / "models"
        self.annotator = login_name()
        self.database = database or Database(folder / DATABASE_NAME)
        self.documents = DocumentQueries(self.database)
        self.copies = CopyQueries(self.database)
        self.models = ModelStore(self.database)
        self.vectors = VectorStore(self.database)
        self.arrays = ArrayQueries(self.database)
        self.imports = ImportStore(self.database)
        self.rows = RowStore(self.database)
        self.handed_out = HandedOut(self.database)
        self.journal = Journal(self.database)

    @classmethod
    def create(
        cls,
        folder: str | Path,
        *,
        single_label: bool = False,
        labels: Mapping[LabelPath, str] | None = None,
        encoder: str | None = None,
        fill: Callable[[Self], object] | None = None,
    ) -> Self:
        """`labels` maps paths to descriptions. What `fill` adds cannot be undone. A failure leaves nothing behind.

        With no `encoder`, the documents' languages choose one.
        """
        folder, reference = Path(folder).resolve(), encoder_reference(encoder or DEFAULT_ENCODER)
        with explain_os_errors(f"create a project in {folder}"):
            existed = folder.exists()
            if is_project(folder):
                raise RubricatorError(f"{folder} is already a project. Open it, or choose another name.")
            refuse_occupied(folder)
            folder.mkdir(_OWNER_ALONE, parents=True, exist_ok=True)
            with suppress(OSError):  # a memory stick may have no permissions
                folder.chmod(_OWNER_ALONE)
        project = cls(folder)
        try:
            migrations.create_database(folder / DATABASE_NAME)
            with project.database.write() as connection:
                write_setting(connection, "single_label", single_label)
                write_setting(connection, "encoder", reference)
                write_setting(connection, ENCODER_CHOSEN, bool(encoder))
                ensure_labels(connection, Edit(project.annotator, "Add the first labels"), labels or {})
            if fill:
                with explain_os_errors(f"create a project in {folder}"):
                    fill(project)
            project.journal.forget_history()
        except BaseException:
            project.close()
            for path in list(folder.iterdir()) if existed else [folder]:
                remove(path)
            raise
        return project

    @classmethod
    def open(cls, folder: str | Path) -> Self:
        """It first finishes an erasure that was stopped."""
        folder = project_folder(folder)
        database = folder / DATABASE_NAME
        with explain_os_errors(f"open {folder}"):
            require_project(folder)
            require_writable(folder, database)
            migrations.bring_up_to_date(database)
            remove_links(folder / "cache")
            for each in (folder, folder / BACKUPS_FOLDER, folder / LOCKS_FOLDER):
                remove_abandoned_drafts(each)
            finish_erasure(database)
        project = cls(folder)
        try:
            project.annotator = str(project.setting("annotator") or project.annotator)
        except BaseException:
            project.close()
            raise
        return project

    def close(self) -> None:
        self.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    @property
    def questions(self) -> QuestionEdits:
        return QuestionEdits(self.database, self.annotator)

    @property
    def question_id(self) -> int:
        return self.database.question_id

    def question(self, which: str | int) -> Self:
        """The same project, for the question with that name or id. Closing either closes both."""
        question_id = self.questions.named(which).id if isinstance(which, str) else which
        other = type(self)(self.folder, self.database.for_question(question_id))
        other.annotator, other.cache_folder = self.annotator, self.cache_folder
        return other

    def each_question(self) -> list[Self]:
        return [self.question(each.id) for each in self.questions.all()]

    @property
    def title(self) -> str:
        """Its name, with the question's if it has several."""
        if not self.questions.are_several():
            return self.name
        return f"{self.name}, {self.questions.current().name[:_SHOWN_OF_A_QUESTION]}"

    @property
    def subject(self) -> str:
        """For the start of a sentence that holds of this question alone."""
        has_several = self.questions.are_several()
        return f"The question {listed([self.questions.current().name])}" if has_several else "The project"

    def setting(self, key: str) -> Any:
        with self.database.read() as connection:
            return read_setting(connection, key)

    def set_setting(self, key: str, value: Any) -> None:
        with self.database.write() as connection:
            write_setting(connection, key, value)
            record(connection, ChangeSet(settings=True, models=key == ACTIVE_MODEL))

    def remember(self, key: str, value: Any) -> None:
        """A setting that no screen need follow."""
        with self.database.write() as connection:
            write_setting(connection, key, value)

    @property
    def single_label(self) -> bool:
        return bool(self.setting("single_label"))

    @property
    def context_columns(self) -> list[str]:
        """The user's columns that each text is read with, such as the question that it answers."""
        return list(self.setting(CONTEXT_COLUMNS) or ())

    @context_columns.setter
    def context_columns(self, columns: Sequence[str]) -> None:
        self.choose_context(columns)

    def choose_context(self, named: Sequence[str], progress: Progress = silent) -> int:
        """Returns how many copies are open again, because the answer that they took was given in another context."""
        before, columns = self.context_columns, self.columns_named(named)
        if columns == before:
            return 0
        with self.database.write_alone("a change of context") as connection:
            write_setting(connection, CONTEXT_COLUMNS, columns)
            refresh_copy_keys(connection, progress=progress)
            record(connection, ChangeSet(settings=True, context=True, many_documents=True))
            return 0 if set(columns) <= set(before) else reopen_parted_copies(connection, self.annotator)

    def columns_named(self, names: Sequence[str], purpose: str = "") -> list[str]:
        """The user's own columns, as the project spells them."""
        available = list(self.documents.meta_types()) if names else []
        found = {name: find_column(name, available) for name in names}
        for name in (name for name, column in found.items() if column is None):
            others = describe_columns(available) if available else "It has none beside the text, the id and the labels."
            raise RubricatorError(f"{self.subject} has no column '{name}'{purpose}. {others}")
        return list(dict.fromkeys(filter(None, found.values())))

    @property
    def encoder(self) -> str:
        reference = str(self.setting("encoder"))
        return str(self.folder / reference) if reference.startswith("./") else reference

    @property
    def pinned_encoder(self) -> str:
        """At the commit that its models were trained with, whatever the hub has by now."""
        encoder = self.encoder
        for model in filter(None, [self.models.active(), *self.models.all()]):
            with suppress(RubricatorError):  # it was pruned, or is damaged
                manifest = Manifest.load(self.models_folder / model.id)
                if manifest.encoder == encoder and not manifest.own_encoder:
                    return manifest.pinned_encoder()
        return encoder

    @property
    def is_encoder_chosen(self) -> bool:
        """Whether it stays, whatever languages the documents are in."""
        return bool(self.setting(ENCODER_CHOSEN))

    def use_encoder(self, reference: str) -> None:
        """A folder inside the project is remembered from there, so that it moves with it."""
        self.remember(ENCODER_CHOSEN, True)
        inside = Path(reference).is_relative_to(self.folder)
        self.set_setting("encoder", f"./{Path(reference).relative_to(self.folder).as_posix()}" if inside else reference)

    @property
    def cache_limit(self) -> int:
        """In bytes."""
        return int(SIZE_LIMIT if (limit := self.setting("cache_limit")) is None else limit)

    @property
    def is_blind(self) -> bool:
        """Whether the window hides what the model says."""
        return bool(self.setting("blind"))

    def sign_as(self, name: str) -> None:
        """From now on, in place of the login name."""
        self.annotator = checked_person(name)
        self.set_setting("annotator", self.annotator)

    @property
    def erasures(self) -> int:
        """It grows whenever documents are erased."""
        return int(self.setting(ERASURES) or 0)

    def note_written(self, target: Path, kind: WrittenKind) -> None:
        note_written(self.folder, target, kind)

    def back_up_if_due(self, progress: Progress = silent) -> Path | None:
        self.database.require_in_place()
        return back_up_if_due(self.database.path, progress)

    @property
    def labels(self) -> TreeEdits:
        return TreeEdits(self.database, self.annotator)

    @property
    def bulk(self) -> BulkEdits:
        return BulkEdits(self.database, self.annotator)

    @property
    def sentiments(self) -> SentimentStore:
        return SentimentStore(self.database, self.annotator)

    @property
    def has_sentiment(self) -> bool:
        """Whether it is turned on."""
        return bool(self.setting(SENTIMENT_ON))

    def tree(self) -> LabelTree:
        with self.database.read() as connection:
            return read_tree(connection)

    def add_label(self, written_path: str, description: str = "", *, guideline: str = "") -> Label:
        """Adds its missing ancestors too."""
        path = parse_path(written_path)
        if not path:
            raise RubricatorError("A label needs a name.")
        with self.database.write() as connection:
            if existing := (tree := read_tree(connection)).find(path):
                raise RubricatorError(f"There is already a label {tree.path(existing.id)}.")
            edit = Edit(self.annotator, f"Add label {format_path(path)}")
            codebook = Codebook()
            codebook[path], codebook.guidelines[path] = description.strip(), checked_guideline(guideline)
            tree = ensure_labels(connection, edit, codebook)
        return tree[tree.newest_id]

    def review(
        self,
        document_id: int,
        label_ids: frozenset[int],
        shown: dict[str, Any] | None = None,
        newest_label_id: int | None = None,
        *,
        drawn_at_random: bool = False,
        checked: bool = False,
        with_copies: bool = False,
    ) -> int:
        """Finishes a document: these labels are a yes and all others a no.

        `shown` is the suggestion on screen, and `newest_label_id` the newest label there: later ones stay unknown.
        An answer that is `checked` is never a suspect again. Returns how many documents the answer covers.
        """
        with self.database.write() as connection:
            return review_document(
                connection,
                self.annotator,
                document_id,
                frozenset(label_ids),
                shown,
                newest_label_id,
                drawn_at_random,
                checked,
                with_copies=with_copies,
            )

    def skip(
        self,
        document_id: int,
        shown: dict[str, Any] | None = None,
        *,
        drawn_at_random: bool = False,
        with_copies: bool = False,
    ) -> int:
        with self.database.write() as connection:
            return review_document(
                connection, self.annotator, document_id, None, shown, None, drawn_at_random, with_copies=with_copies
            )

    def mark(self, document_id: int, *, flagged: bool | None = None, note: str | None = None) -> None:
        with self.database.write() as connection:
            mark_document(connection, self.annotator, document_id, flagged, note)

    def status(self) -> dict[str, Any]:
        tree, counts, by_label = self.tree(), self.documents.counts(), self.documents.count_by_label()
        model, by_machine = self.models.active(), self.documents.count_machine_labels()
        return {
            "documents": counts.documents,
            "reviewed": counts.reviewed,
            "labels": {tree.path(label.id): by_label.get(label.id, 0) for label in tree},
            "skipped": counts.skipped,
            "copies": counts.copies,
            "non_answers": self.documents.count_set_aside(),
            "machine_labelled": counts.machine_labelled,
            "machine_labels": {tree.path(label.id): by_machine.get(label.id, 0) for label in tree},
            "sources": {
                source.value: counts.of(source) for source in LabelSource if source is not LabelSource.SUGGESTION
            },
            "open": counts.open,
            "no_label_fits": counts.no_label_fits,
            "single_label": self.single_label,
            "model": model and model.summary(),
        }


def project_folder(named: str | Path) -> Path:
    """It may be named by its database. One that would lead writing elsewhere is refused."""
    named = Path(named)
    folder = (named.parent if named.name == DATABASE_NAME and named.is_file() else named).resolve()
    side_files = (f"{DATABASE_NAME}{ending}" for ending in ("", "-wal", "-shm", "-journal"))
    with explain_os_errors(f"open {folder}"):
        refuse_links_out(folder, (*side_files, "models", BACKUPS_FOLDER, LOCKS_FOLDER, WRITTEN_NAME))
    return folder


def require_project(folder: Path) -> None:
    if not is_project(folder) and list_backups(folder / DATABASE_NAME):
        raise DamagedProject(folder, f"{DATABASE_NAME} is missing")
    if not is_project(folder):
        cause = f"it holds no {DATABASE_NAME}" if folder.exists() else "it does not exist"
        raise RubricatorError(f"{folder} is not a project: {cause}. Choose a project's folder, or create one.")


def checked_person(written: str) -> str:
    name = " ".join(written.encode(errors="replace").decode().split())
    if not 0 < len(name) <= _LONGEST_NAME:
        raise RubricatorError(f"A person needs a name, of {_LONGEST_NAME} characters at most.")
    return name


def is_project(folder: Path) -> bool:
    return (folder / DATABASE_NAME).is_file()

"""A project folder: the way in for the window, the commands and scripts."""

import getpass
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

from rubricator.core.errors import RubricatorError, explain_os_errors
from rubricator.core.inference.encoder_files import DEFAULT_ENCODER, encoder_reference
from rubricator.core.labels import Label, LabelPath, LabelTree, format_path, parse_path
from rubricator.core.store import migrations
from rubricator.core.store.bulk_edits import BulkEdits
from rubricator.core.store.database import Database
from rubricator.core.store.journal import Edit, Journal
from rubricator.core.store.label_edits import ensure_labels
from rubricator.core.store.models import ModelStore
from rubricator.core.store.queries import DocumentQueries
from rubricator.core.store.review_edits import mark_document, review_document
from rubricator.core.store.rows import read_setting, read_tree, write_setting
from rubricator.core.store.tree_edits import TreeEdits
from rubricator.core.store.vectors import VectorStore

DATABASE_NAME = "project.db"


class Project:
    """Any thread may use it. Every edit is committed before its method returns."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.name = folder.name
        self.cache_folder = folder / "cache"
        self.models_folder = folder / "models"
        self.annotator = _login_name()
        self.database = Database(folder / DATABASE_NAME)
        self.documents = DocumentQueries(self.database)
        self.models = ModelStore(self.database)
        self.vectors = VectorStore(self.database)
        self.journal = Journal(self.database)

    @classmethod
    def create(
        cls,
        folder: str | Path,
        *,
        single_label: bool = False,
        labels: Mapping[LabelPath, str] | None = None,
        encoder: str = DEFAULT_ENCODER,
    ) -> Self:
        """`labels` maps paths to descriptions. If anything fails, nothing is left behind."""
        folder, encoder = Path(folder).resolve(), encoder_reference(encoder)
        with explain_os_errors(f"create a project in {folder}"):
            existed = folder.exists()
            if is_project(folder):
                raise RubricatorError(f"{folder} is already a project. Open it, or choose another name.")
            if existed and (not folder.is_dir() or any(folder.iterdir())):
                raise RubricatorError(f"{folder} already exists and is not an empty folder. Choose another name.")
            folder.mkdir(parents=True, exist_ok=True)
        project = cls(folder)
        try:
            migrations.create_database(folder / DATABASE_NAME)
            with project.database.write() as connection:
                write_setting(connection, "single_label", single_label)
                write_setting(connection, "encoder", encoder)
                ensure_labels(connection, Edit(project.annotator, "Add the first labels"), labels or {})
            project.journal.forget_history()
        except BaseException:
            project.close()
            for path in folder.glob(f"{DATABASE_NAME}*"):
                path.unlink()
            if not existed:
                shutil.rmtree(folder)
            raise
        return project

    @classmethod
    def open(cls, folder: str | Path) -> Self:
        folder = Path(folder).resolve()
        folder = folder.parent if folder.name == DATABASE_NAME and folder.is_file() else folder
        with explain_os_errors(f"open {folder}"):
            if not is_project(folder):
                cause = f"it holds no {DATABASE_NAME}" if folder.exists() else "it does not exist"
                raise RubricatorError(f"{folder} is not a project: {cause}. Choose a project's folder, or create one.")
            migrations.bring_up_to_date(folder / DATABASE_NAME, folder / "backups")
        return cls(folder)

    def close(self) -> None:
        self.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def setting(self, key: str) -> Any:
        with self.database.read() as connection:
            return read_setting(connection, key)

    def set_setting(self, key: str, value: Any) -> None:
        with self.database.write() as connection:
            write_setting(connection, key, value)

    @property
    def single_label(self) -> bool:
        return bool(self.setting("single_label"))

    @property
    def encoder(self) -> str:
        return str(self.setting("encoder"))

    @property
    def labels(self) -> TreeEdits:
        return TreeEdits(self.database, self.annotator)

    @property
    def bulk(self) -> BulkEdits:
        return BulkEdits(self.database, self.annotator)

    def tree(self) -> LabelTree:
        with self.database.read() as connection:
            return read_tree(connection)

    def add_label(self, written_path: str, description: str = "") -> Label:
        """Adds its missing ancestors too."""
        path = parse_path(written_path)
        if not path:
            raise RubricatorError("A label needs a name.")
        with self.database.write() as connection:
            if existing := (tree := read_tree(connection)).find(path):
                raise RubricatorError(f"There is already a label {tree.path(existing.id)}.")
            edit = Edit(self.annotator, f"Add label {format_path(path)}")
            tree = ensure_labels(connection, edit, {path: description.strip()})
        return tree[tree.newest_id]

    def review(
        self,
        document_id: int,
        label_ids: frozenset[int],
        shown: dict[str, Any] | None = None,
        horizon: int | None = None,
        *,
        drawn_at_random: bool = False,
        checked: bool = False,
    ) -> None:
        """Finishes a document: these labels are a yes and all others a no.

        `shown` is the suggestion on screen, and `horizon` the newest label there: later ones stay unknown.
        An answer that is `checked` is never a suspect again.
        """
        with self.database.write() as connection:
            review_document(
                connection, self.annotator, document_id, frozenset(label_ids), shown, horizon, drawn_at_random, checked
            )

    def skip(self, document_id: int, shown: dict[str, Any] | None = None, *, drawn_at_random: bool = False) -> None:
        with self.database.write() as connection:
            review_document(connection, self.annotator, document_id, None, shown, None, drawn_at_random)

    def mark(self, document_id: int, *, flagged: bool | None = None, note: str | None = None) -> None:
        with self.database.write() as connection:
            mark_document(connection, self.annotator, document_id, flagged, note)

    def status(self) -> dict[str, Any]:
        tree, counts, by_label = self.tree(), self.documents.counts(), self.documents.count_by_label()
        model = self.models.active()
        return {
            "documents": counts.documents,
            "reviewed": counts.reviewed,
            "labels": {tree.path(label.id): by_label.get(label.id, 0) for label in tree},
            "skipped": counts.skipped,
            "machine_labelled": counts.machine_labelled,
            "single_label": self.single_label,
            "model": model and model.summary(),
        }


def is_project(folder: Path) -> bool:
    return (folder / DATABASE_NAME).is_file()


def _login_name() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError):  # a container may run under a user id that has no name
        return "me"

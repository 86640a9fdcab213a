import gc
import os
import shutil
import sys
import threading
from pathlib import Path

import pytest
from corpus import LABELS
from filelock import FileLock
from hypothesis import HealthCheck, settings
from tiny_encoder import build_encoder, build_transformer
from tiny_entailment import build_entailment_model

from rubricator.core.inference.encoder import Encoder
from rubricator.core.inference.encoder_files import find_encoder
from rubricator.core.inference.entailment import MODEL_VARIABLE
from rubricator.core.inference.fetching import fetch_encoder
from rubricator.core.project import Project
from rubricator.core.store import migrations
from rubricator.core.util.log import FOLDER_VARIABLE, log_path, start_logging

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
if sys.platform == "win32":  # where Qt's offscreen platform finds no fonts by itself
    os.environ.setdefault("QT_QPA_FONTDIR", os.path.expandvars(r"%WINDIR%\Fonts"))
os.environ["OMP_NUM_THREADS"] = "1"  # tests run in two processes, and torch crawls when its threads must wait
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each process that a test starts compiles the source again
settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=40, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

CACHE_VARIABLES = ("XDG_CACHE_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA")
OUR_THREADS = (
    "writer",
    "inference",
    "projects",
    "training",
    "encoder",
    "planner",
    "browser",
    "reader",
    "inspector",
    "insight",
    "importer",
    "backup",
    "discovery",
    "batches",
    "finish line",
    "results",
    "search",
    "sentiment",
)

PLUGINS = (
    "colleagues",
    "commands",
    "hub",
    "simulated_gpu",
    "quicker_export",
    "shared_sessions",
    "forked_trainers",
    "warm_trainers",
    "shared_statements",
    "unsynced_disk",
    "windows",
)


def pytest_sessionstart(session):
    """The process that only hands the tests out needs no fixtures, and the workers would wait for its imports."""
    if not session.config.pluginmanager.has_plugin("dsession"):
        gc.disable()  # until all is imported, which makes next to no garbage
        for name in PLUGINS:
            session.config.pluginmanager.import_plugin(name)


def pytest_collection_finish():
    gc.freeze()  # or each full collection would look through all of torch and Qt
    gc.set_threshold(20_000)
    gc.enable()


@pytest.fixture(scope="session", autouse=True)
def migrated_once(tmp_path_factory):
    """Each new project starts from a copy of one database that the real migrations made."""
    migrations.create_database(empty := tmp_path_factory.mktemp("empty") / "project.db")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(migrations, "create_database", lambda path: shutil.copyfile(empty, path))
        yield


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    """Keeps the tests away from the real demo, recent projects and documents folder."""
    home = tmp_path / "home"
    (home / "Documents").mkdir(parents=True)
    monkeypatch.setattr("rubricator.core.util.gpu._is_cpu_chosen", False)  # which follows a setting in that home
    monkeypatch.setattr(Path, "home", lambda: home)
    monkeypatch.setattr("rubricator.core.io.demo.user_data_path", lambda *_, **__: home / "data")
    monkeypatch.setattr("rubricator.app.settings.recent.user_config_path", lambda *_, **__: home / "config")
    monkeypatch.setattr("rubricator.app.dialogs.files.user_documents_path", lambda: home / "Documents")
    return home


@pytest.fixture
def log(tmp_path, monkeypatch):
    """An empty log, which this process and those that it starts write to."""
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path / "log"))
    start_logging("pytest")
    return log_path()


@pytest.fixture(autouse=True)
def no_leaked_threads():
    yield
    assert not [thread.name for thread in threading.enumerate() if thread.name in OUR_THREADS]


@pytest.fixture(scope="session")
def shared_folder(tmp_path_factory, request):
    """One for all the workers of a run, and a new one for each run."""
    own = tmp_path_factory.getbasetemp()
    (folder := (own.parent if hasattr(request.config, "workerinput") else own) / "shared").mkdir(exist_ok=True)
    return folder


def built_once(folder, build):
    with FileLock(folder.with_suffix(".lock")):
        return folder if folder.exists() else build(folder)


@pytest.fixture(scope="session")
def encoder_folder(shared_folder):
    return built_once(shared_folder / "encoder", build_encoder)


@pytest.fixture(scope="session")
def transformer_folder(shared_folder):
    return built_once(shared_folder / "transformer", build_transformer)


@pytest.fixture(scope="session")
def entailment_folder(shared_folder):
    return built_once(shared_folder / "entailment", build_entailment_model)


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory, entailment_folder):
    """For converted encoders, the log, and a sentiment model with no download. Other processes see them too."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(MODEL_VARIABLE, str(entailment_folder))
        for variable in CACHE_VARIABLES:
            patch.setenv(variable, str(tmp_path_factory.mktemp("cache")))
        patch.setenv(FOLDER_VARIABLE, str(tmp_path_factory.mktemp("log")))
        yield


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    """For a test that quantises an encoder, so that no other test finds the result."""
    for variable in CACHE_VARIABLES:
        monkeypatch.setenv(variable, str(tmp_path))
    monkeypatch.setattr("rubricator.core.inference.quantising.SMALLEST_BYTES", 0)


@pytest.fixture(scope="session")
def converted_folder(transformer_folder):
    return fetch_encoder(str(transformer_folder)).graph.parent


@pytest.fixture(scope="session")
def encoder(encoder_folder):
    return Encoder(find_encoder(str(encoder_folder)))


@pytest.fixture
def new_project(tmp_path, encoder_folder):
    made = []

    def create(**options):
        options = {"labels": LABELS, "encoder": str(encoder_folder)} | options
        made.append(Project.create(tmp_path / f"project {len(made)}", **options))
        return made[-1]

    yield create
    for project in made:
        project.close()


@pytest.fixture
def project(new_project):
    return new_project()

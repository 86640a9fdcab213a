"""What the app remembers between runs, outside any project."""

from pathlib import Path

from platformdirs import user_config_path
from PySide6.QtCore import QSettings

from rubricator.core.project import is_project

_KEPT = 6


def app_settings() -> QSettings:
    return QSettings(str(user_config_path("rubricator", appauthor=False) / "settings.ini"), QSettings.Format.IniFormat)


def recent_projects() -> list[Path]:
    remembered = map(Path, str(app_settings().value("recent", "")).splitlines())
    return [folder for folder in remembered if is_project(folder)]


def remember_project(folder: Path) -> None:
    app_settings().setValue("recent", "\n".join(map(str, list(dict.fromkeys([folder, *recent_projects()]))[:_KEPT])))

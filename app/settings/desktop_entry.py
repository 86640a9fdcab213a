"""Rubricator's entry in a Linux desktop's menu, as freedesktop.org specifies it."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

from platformdirs import user_data_path

from rubricator.core.formats.share_file import SHARE_SUFFIX
from rubricator.resources import RESOURCES

DESKTOP_NAME = "rubricator"
_SHARE_TYPE = "application/x-rubricator-share"
_ENTRY = """[Desktop Entry]
Type=Application
Name=Rubricator
Comment=Sort documents into a tree of labels
Keywords=annotation;labelling;text classification;
Categories=Office;
Exec="{python}" -P -m rubricator.app.launch %f
Icon={icon}
MimeType={share_type};
StartupWMClass=Rubricator
"""
_TYPE = f"""<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="{_SHARE_TYPE}">
    <comment>Rubricator share</comment>
    <glob pattern="*{SHARE_SUFFIX}"/>
  </mime-type>
</mime-info>
"""


def add_desktop_entry() -> Path:
    # An argument is escaped once for the command line, and again for the file.
    python = re.sub(r'(["`$\\])', r"\\\1", sys.executable).replace("\\", "\\\\").replace("%", "%%")
    entry = _ENTRY.format(python=python, icon=RESOURCES / "icon.svg", share_type=_SHARE_TYPE)
    for path, text in zip(_paths(), (entry, _TYPE), strict=True):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    return _tell_the_desktop()


def remove_desktop_entry() -> Path:
    for path in _paths():
        path.unlink(missing_ok=True)
    return _tell_the_desktop()


def _paths() -> tuple[Path, Path]:
    data = user_data_path()
    return data / "applications" / f"{DESKTOP_NAME}.desktop", data / "mime" / "packages" / f"{DESKTOP_NAME}.xml"


def _tell_the_desktop() -> Path:
    entry, share_type = _paths()
    for program, folder in (("update-mime-database", share_type.parents[1]), ("update-desktop-database", entry.parent)):
        if shutil.which(program):
            subprocess.run([program, folder], capture_output=True, check=False)
    return entry

"""Completes the folder that the installer packs: `stage_installer.py STAGE CONDA_PREFIX`."""

import json
import re
import shutil
import sys
from collections.abc import Iterator
from importlib.metadata import distributions
from pathlib import Path

from rubricator.core.inference import encoder_files

# Headers, linker inputs, tests, and the parts of Qt and Arrow that Rubricator does not load.
UNUSED = (
    *("**/*.lib", "**/__pycache__", "torch/include", "torch/bin/protoc.exe", "pyarrow/include"),
    *("numpy/**/tests", "scipy/**/tests", "sklearn/**/tests", "networkx/**/tests", "sympy/**/tests", "pyarrow/tests"),
    *("pyarrow/arrow_flight.dll", "pyarrow/arrow_python_flight.dll", "pyarrow/_flight*"),
    *("PySide6/*.exe", "PySide6/*.pyi", "PySide6/*Qml*", "PySide6/*Quick*", "PySide6/*Labs*", "PySide6/*Designer*"),
    *("PySide6/qml", "PySide6/metatypes", "PySide6/resources", "PySide6/translations", "PySide6/opengl32sw.dll"),
    *("PySide6/include", "PySide6/typesystems", "PySide6/plugins/qml*", "PySide6/plugins/designer"),
    "*.dist-info/licenses",  # which are gathered into one file, since torch's paths are too long for Windows
    "rubricator-*.dist-info/direct_url.json",
)
LICENCE_NAME = re.compile(r"(licen[cs]e|copying|notice|thirdpartynotices)(?!.*\.(py|rtf|docx)$)", re.IGNORECASE)
COMMON_LICENCES = ("Apache-2.0", "LGPL-3", "GPL-3")  # which the encoder and some wheels name, and do not carry
LONGEST_PATH = 159  # Windows allows 259 characters, and the installation's folder may take 100
REPOSITORY = encoder_files.onnx_repository(encoder_files.DEFAULT_ENCODER)
PREFACE = f"""Rubricator carries the software below. Each part is under its own licence.

Qt and PySide6 are used under the GNU LGPL, version 3. They are the files in python\\Lib\\site-packages\\PySide6, and
you may replace them. Their source code is at https://download.qt.io/official_releases/.

The encoder is {encoder_files.DEFAULT_ENCODER}, in the ONNX form of {REPOSITORY}.
It is under the Apache License 2.0.
"""


def add_encoder(python: Path) -> None:
    """As the model hub's cache would hold it, with plain files in place of its links."""
    from huggingface_hub import hf_hub_download  # once Rubricator's import has switched the hub's telemetry off

    tokenizer = Path(hf_hub_download(REPOSITORY, encoder_files.TOKENIZER))
    snapshot = tokenizer.parent
    graph = Path(hf_hub_download(REPOSITORY, encoder_files.HUB_GRAPH, revision=snapshot.name))
    cached = snapshot.parents[1]
    target = python / encoder_files.INSTALLED_HUB.relative_to(sys.prefix) / cached.name
    for file in (tokenizer, graph, cached / "refs" / "main"):
        copy = target / file.relative_to(cached)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy)


def licences(site: Path, conda: Path) -> Iterator[tuple[str, list[Path]]]:
    """A heading for each part, and the files that hold its terms."""
    for record in sorted(conda.glob("conda-meta/*.json")):
        package = json.loads(record.read_bytes())
        files = Path(package["extracted_package_dir"], "info", "licenses").rglob("*")
        yield f"{package['name']} {package['version']}: {package['license']}", _licence_files(files)
    for each in sorted(distributions(path=[str(site)]), key=lambda each: each.name.lower()):
        named = each.metadata.get("License-Expression") or each.metadata.get("License") or ""
        classes = [line.rpartition(" :: ")[2] for line in each.metadata.get_all("Classifier", []) if "License" in line]
        files = (site / file for file in each.files or ())
        yield f"{each.name} {each.version}: {named or ', '.join(classes)}", _licence_files(files)
    for name in COMMON_LICENCES:
        yield name, [Path("/usr/share/common-licenses", name)]


def _licence_files(paths: Iterator[Path]) -> list[Path]:
    return sorted(
        path
        for path in paths
        if path.is_file()
        and (LICENCE_NAME.match(path.name) or (path.parent.name == "licenses" and path.suffix in ("", ".txt", ".md")))
    )


def write_licences(target: Path, site: Path, conda: Path) -> None:
    with target.open("w", encoding="utf-8", newline="\r\n") as out:
        out.write(PREFACE)
        for heading, files in licences(site, conda):
            out.write(f"\n{'=' * 100}\n{heading}\n")
            for text in dict.fromkeys(file.read_text(encoding="utf-8", errors="replace") for file in files):
                out.write(f"\n{text}\n")


def remove_unused(site: Path) -> None:
    for pattern in UNUSED:
        for path in list(site.glob(pattern)):
            shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)


def main(stage: Path, conda: Path) -> None:
    site = stage / "python" / "Lib" / "site-packages"
    add_encoder(stage / "python")
    write_licences(stage / "Licences.txt", site, conda)
    remove_unused(site)
    longest = max((str(path.relative_to(stage)) for path in stage.rglob("*")), key=len)
    if len(longest) > LONGEST_PATH:
        sys.exit(f"This path is too long for Windows: {longest}")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))

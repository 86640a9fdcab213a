"""Looking for what is left of a person: words in any byte of a folder, and token ids in models and the cache."""

import gzip
import os
import subprocess
import zipfile

import numpy as np
import onnx
from onnx import numpy_helper

from rubricator.core.erasure.erasing import erase
from rubricator.core.erasure.plan import RowChoice, plan_erasure
from rubricator.core.inference.tokens import row_type


def erase_now(project, **choice):
    return erase(project.database.path, plan_erasure(project.database, RowChoice(**choice)))


def files_with(words, *places):
    """By their names below those folders."""
    found = set()
    for place in places:
        for path in filter(lambda each: each.is_file(), [place, *place.rglob("*")]):
            content = _unpacked(path).lower() + str(path.relative_to(place)).lower().encode()
            cut = 2 * (".db" in path.name)  # the search index leaves out what a word shares with the one before
            if any(word.lower()[cut:].encode() in content for word in words):
                found.add(path.relative_to(place.parent if path == place else place).as_posix())
    return found


def _unpacked(path):
    if path.suffix in (".xlsx", ".npz"):
        with zipfile.ZipFile(path) as archive:
            return b"".join(map(archive.read, archive.namelist()))
    if path.name.endswith((".db", ".db-wal", ".db-shm")):  # closing one would drop this process's locks on it
        return _read_elsewhere(path)
    return gzip.decompress(path.read_bytes()) if path.suffix == ".rubricator" else path.read_bytes()


def _read_elsewhere(path):
    if os.name != "posix":
        return path.read_bytes()
    return subprocess.run(["cat", path], capture_output=True, check=True).stdout


def listed_tokens(model_folder):
    """The ids that a quick or deep model tells apart from those that no document had."""
    graph = onnx.load(model_folder / "head.onnx").graph
    named = {each.name.rpartition(".")[2]: numpy_helper.to_array(each) for each in graph.initializer}
    if "rarity" not in named:
        return set()
    return set(np.flatnonzero((named["rarity"] < named["rarity"].max()) | (named.get("row_of", 0) != 0)).tolist())


def cached_tokens(project, width):
    rows = (np.frombuffer(path.read_bytes()[4:], row_type(width)) for path in project.cache_folder.glob("states-*/*"))
    return {token for each in rows for token in each["id"].tolist()}

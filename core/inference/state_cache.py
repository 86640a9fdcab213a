"""Token states kept on disk, one file a text, shared by the app and the trainer.

Every model scores the corpus in the same order, so evicting the least recently used would evict each file just before
it is wanted. Instead the backlog stops adding when the cache is nearly full, and trimming removes the newest.
"""

import contextlib
import hashlib
import os
import shutil
import zlib
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from rubricator.core.inference.encoder import Encoder
from rubricator.core.inference.tokens import EncodedText, row_type
from rubricator.core.util.files import remove, replacing
from rubricator.core.util.progress import Progress, Step, in_steps, silent

SIZE_LIMIT = 2 * 10**9
_BACKLOG_SHARE = 0.9  # the rest is for what people answer
_LAYOUT = 2  # raise it when windows, word spans or the packing change
_TEXTS_A_STEP = 16
_LONG_AGO = (1, 1)  # as a file's times, which makes it the last to be trimmed
_FILES_A_STEP = 500
_LEFT_FREE = 200 * 10**6  # of the disk, so that the cache never takes the room that a decision needs


class StateCache:
    """Encodes only what it does not hold. Its folder may be deleted at any time."""

    def __init__(
        self, folder: Path | None, encoder: Encoder, size_limit: int | None = SIZE_LIMIT, size: int | None = None
    ) -> None:
        """With no folder it keeps nothing, and with no limit everything. `size` is what the folder holds, if known."""
        self.encoder = encoder
        self._root, self._size_limit = folder, size_limit
        self._name = f"states-{_LAYOUT}-{encoder.fingerprint}{'-int8' if encoder.is_int8 else ''}"
        self._size = size
        self._first: StateCache | None = None  # which keeps the count for both
        self._row_type = row_type(encoder.width)

    def beside(self, encoder: Encoder) -> "StateCache":
        """Another encoder's, within the same limit."""
        if encoder is self.encoder:
            return self
        other = StateCache(self._root, encoder, self._size_limit)
        other._first = self
        return other

    def encode(self, texts: Sequence[str], progress: Progress = silent, *, keep: bool = False) -> list[EncodedText]:
        """Those to `keep` are cached in any case, since a retrain will want them."""
        if self._root is None:
            return self.encoder.encode(texts)
        keep = keep or self._size_limit is None
        found = {text: held for text in set(texts) if (held := self._load(text)) is not None}
        missing = sorted(set(texts) - set(found), key=lambda text: (len(text), text))
        for some in in_steps(missing, "Reading documents", progress, _TEXTS_A_STEP):
            for text, encoded in zip(some, self.encoder.encode(some), strict=True):
                found[text] = encoded
                if keep or (self._first or self)._has_room(encoded.rows.nbytes, progress):
                    self._save(text, encoded)
        for text in found if keep else ():
            with contextlib.suppress(OSError):
                if not (path := self._path(text)).is_symlink():
                    os.utime(path, _LONG_AGO)
        return [found[text] for text in texts]

    @property
    def _folder(self) -> Path:
        assert self._root
        return self._root / self._name

    def _path(self, text: str) -> Path:
        return self._folder / _name_of(text)

    def _load(self, text: str) -> EncodedText | None:
        """None if it is absent or damaged: encoding it again mends both."""
        try:
            stored = memoryview(self._path(text).read_bytes())
            rows = np.frombuffer(stored[4:], self._row_type)
        except (OSError, ValueError):
            return None
        return EncodedText(rows) if len(rows) and stored[:4] == _checksum(stored[4:]) else None

    def _save(self, text: str, encoded: EncodedText) -> None:
        # A cache that cannot be written costs time and nothing else.
        with contextlib.suppress(OSError):
            for folder in (self._folder.parent, self._folder):  # and none above, or a moved project would grow again
                folder.mkdir(exist_ok=True)
            if shutil.disk_usage(self._folder).free > _LEFT_FREE:
                with replacing(self._path(text), follow_link=False, durable=False) as draft:
                    draft.write_bytes(_checksum(rows := encoded.rows.tobytes()) + rows)

    def _has_room(self, size: int, progress: Progress) -> bool:
        if self._size is None or not self._folder.is_dir():
            self._size = sum(held for _, held, _ in _files(self._folder.parent, progress))
        has_room = self._size + size <= _BACKLOG_SHARE * (self._size_limit or 0)
        self._size += size if has_room else 0
        return has_room


def cache_size(cache_folder: Path) -> int:
    return sum(size for _, size, _ in _files(cache_folder, silent))


def trim_cache(cache_folder: Path, size_limit: int, in_use: Collection[str] = (), progress: Progress = silent) -> int:
    """Returns what is left. With the fingerprints of the encoders in use, other encoders' states go first."""
    for older_layout in set(cache_folder.glob("states-*")) - set(cache_folder.glob(f"states-{_LAYOUT}-*")):
        shutil.rmtree(older_layout, ignore_errors=True)
    files = list(_files(cache_folder, progress))
    excess = sum(size for _, size, _ in files) - size_limit
    for _, size, path in (
        sorted(files, key=lambda file: (not any(each in file[2] for each in in_use), file), reverse=True)
        if excess > 0
        else ()
    ):
        if excess > 0:
            with contextlib.suppress(OSError):
                Path(path).unlink()
            excess -= size
    return size_limit + excess


def keep_only(cache_folder: Path, texts: Iterable[str]) -> None:
    """Deletes all but the states of those very texts, since a part of a text has a file of its own."""
    others = {each: {path.name for path in each.glob("*")} for each in cache_folder.glob(f"states-{_LAYOUT}-*")}
    for name in map(_name_of, texts if any(others.values()) else ()):
        for names in others.values():
            names.discard(name)
    for path in list(cache_folder.glob("*")):
        for each in (path / name for name in others[path]) if path in others else [path]:
            remove(each)


def _files(cache_folder: Path, progress: Progress) -> Iterator[tuple[float, int, str]]:
    """The time, size and path of each."""
    for folder in cache_folder.glob(f"states-{_LAYOUT}-*"):
        with contextlib.suppress(OSError), os.scandir(folder) as entries:
            for number, entry in enumerate(entries):
                if not number % _FILES_A_STEP:
                    progress(Step("Measuring the cache"))
                with contextlib.suppress(OSError):
                    status = entry.stat(follow_symlinks=False)
                    yield status.st_mtime, status.st_size, entry.path


def _name_of(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=16).hexdigest()


def _checksum(content: bytes | memoryview) -> bytes:
    return zlib.crc32(content).to_bytes(4)

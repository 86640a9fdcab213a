"""Token states kept on disk, one file a text, shared by the app and the trainer."""

import contextlib
import hashlib
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from rubricator.core.files import replacing
from rubricator.core.inference.encoder import Encoder
from rubricator.core.inference.tokens import EncodedText
from rubricator.core.progress import Progress, Step, silent

SIZE_LIMIT = 2 * 1024**3
_LAYOUT = 1  # raise it when windows, word spans or the packing change
_TEXTS_A_STEP = 16


class StateCache:
    """Encodes only what it does not hold. Its folder may be deleted at any time."""

    def __init__(self, folder: Path, encoder: Encoder, size_limit: int | None = SIZE_LIMIT) -> None:
        self.encoder = encoder
        self._folder = folder / f"states-{_LAYOUT}-{encoder.fingerprint}"
        self._size_limit = size_limit
        self._size: int | None = None

    def encode(self, texts: Sequence[str], progress: Progress = silent) -> list[EncodedText]:
        found = {text: held for text in set(texts) if (held := self._load(text)) is not None}
        missing = sorted(set(texts) - set(found), key=lambda text: (len(text), text))
        for start in range(0, len(missing), _TEXTS_A_STEP):
            progress(Step("Reading documents", start, len(missing)))
            some = missing[start : start + _TEXTS_A_STEP]
            for text, encoded in zip(some, self.encoder.encode(some), strict=True):
                found[text] = encoded
                self._save(text, encoded)
        return [found[text] for text in texts]

    def _path(self, text: str) -> Path:
        digest = hashlib.blake2b(text.encode(), digest_size=16).hexdigest()
        return self._folder / digest[:2] / f"{digest[2:]}.npy"

    def _load(self, text: str) -> EncodedText | None:
        try:
            return EncodedText(np.load(self._path(text), allow_pickle=False))
        except (OSError, ValueError, EOFError):  # absent or cut short: encoding it again mends both
            return None

    def _save(self, text: str, encoded: EncodedText) -> None:
        # A cache that cannot be written costs time and nothing else.
        with contextlib.suppress(OSError):
            if not self._has_room(encoded.rows.nbytes):
                return
            path = self._path(text)
            path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(path) as draft, draft.open("wb") as file:
                np.save(file, encoded.rows)

    def _has_room(self, size: int) -> bool:
        if self._size_limit is None:
            return True
        if self._size is None:
            self._size = sum(path.stat().st_size for path in self._folder.glob("*/*.npy"))
        self._size += size
        return self._size <= self._size_limit


def encoding_for(cache_folder: Path, encoder: Encoder, *, own: bool) -> Callable[[Sequence[str]], list[EncodedText]]:
    """Through the cache, unless the encoder is a model's own, whose states would be of no use to the next model."""
    return encoder.encode if own else StateCache(cache_folder, encoder).encode

"""A model's record of its training texts, by which another project can keep them out of its held-out figures."""

import hashlib
import json
import secrets
import unicodedata
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path

from rubricator.core.inference.manifest import damaged

RECORD_NAME = "training.json"
_BUCKETS_A_TEXT = 128  # so one other text in 128 matches too, and a match proves nothing


@dataclass(frozen=True)
class Generation:
    """The examples of one project, as a filter of short salted hashes. It has no order, no ids and no labels."""

    examples: int
    salt: str = ""
    buckets: frozenset[int] | None = None  # None if the texts were not recorded

    @classmethod
    def of(cls, texts: Collection[str]) -> "Generation":
        empty = cls(len(texts), secrets.token_hex(16))
        return cls(empty.examples, empty.salt, frozenset(map(empty.bucket_of, texts)))

    def bucket_of(self, text: str) -> int:
        normalised = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
        digest = hashlib.blake2b((self.salt + normalised).encode(errors="replace"), digest_size=8).digest()
        return int.from_bytes(digest) % (_BUCKETS_A_TEXT * self.examples)


@dataclass(frozen=True)
class TrainingRecord:
    generations: tuple[Generation, ...] = ()  # the oldest first; the last is of the project that trained the model

    @property
    def examples(self) -> int:
        return sum(each.examples for each in self.generations)

    @property
    def is_complete(self) -> bool:
        return all(each.buckets is not None for each in self.generations)

    def matches(self, text: str) -> bool:
        """True of every recorded text, in any case and spacing."""
        return any(each.buckets and each.bucket_of(text) in each.buckets for each in self.generations)

    def followed_by(self, texts: Collection[str]) -> "TrainingRecord":
        return TrainingRecord((*self.generations, Generation.of(texts)))

    def save(self, folder: Path) -> None:
        listed = [
            vars(each) | {"buckets": None if each.buckets is None else sorted(each.buckets)}
            for each in self.generations
        ]
        (folder / RECORD_NAME).write_text(json.dumps(listed, separators=(",", ":")), encoding="utf-8")

    @classmethod
    def unrecorded(cls, examples: int) -> "TrainingRecord":
        return cls((Generation(examples),))

    @classmethod
    def load(cls, folder: Path) -> "TrainingRecord | None":
        """None for a model of an earlier release."""
        try:
            listed = json.loads((folder / RECORD_NAME).read_bytes())
            return cls(tuple(_checked(**each) for each in listed))
        except FileNotFoundError:
            return None
        except (OSError, ValueError, TypeError, RecursionError) as error:
            raise damaged(folder, RECORD_NAME) from error


def _checked(examples: int, salt: str, buckets: Iterable[int] | None) -> Generation:
    made = Generation(examples, salt, None if buckets is None else frozenset(buckets))
    if not (isinstance(examples, int) and isinstance(salt, str) and len(made.buckets or ()) <= examples):
        raise ValueError("not a generation")
    return made

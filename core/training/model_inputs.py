"""What people had given a model when it was trained, from which the history tells what changed."""

import json
import zlib
from dataclasses import dataclass
from pathlib import Path

from rubricator.core.training.job import Job, TaughtWord

INPUTS_NAME = "inputs.json"


@dataclass(frozen=True)
class ModelInputs:
    answers: dict[int, int]  # by document, a checksum of its labels
    words: frozenset[TaughtWord]

    @classmethod
    def of(cls, job: Job) -> "ModelInputs":
        answers = {each.document_id: zlib.crc32(repr(sorted(each.yes)).encode()) for each in job.examples}
        return cls(answers, frozenset(job.words))

    def save(self, folder: Path) -> None:
        words = sorted([each.label_id, each.phrase, each.is_evidence] for each in self.words)
        content = json.dumps({"answers": list(self.answers.items()), "words": words}, ensure_ascii=False)
        (folder / INPUTS_NAME).write_text(content, encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> "ModelInputs | None":
        """None for a model of an earlier release or another project, and for one that was pruned or is damaged."""
        try:
            stored = json.loads((folder / INPUTS_NAME).read_bytes())
            return cls(dict(stored["answers"]), frozenset(TaughtWord(*each) for each in stored["words"]))
        except (OSError, ValueError, TypeError, KeyError, RecursionError):
            return None

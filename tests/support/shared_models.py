"""A quick job that a test of this run has trained already gets a copy of that model, and of the steps reported.

Such a copy leaves nothing in the project's cache, and no process works on it. A test that looks at either, or at the
training itself, is marked `really_trains`.
"""

import hashlib
import json
import shutil
from dataclasses import asdict, replace
from pathlib import Path

from filelock import FileLock

from rubricator.core.inference.manifest import MANIFEST_NAME, Manifest
from rubricator.core.training.job import MODEL_FOLDER, Job
from rubricator.core.util.files import digest_of
from rubricator.core.util.progress import Step


class SharedModels:
    def __init__(self, folder, encoder):
        """Only that encoder's jobs are shared, since tests change the others' files."""
        self._folder, self._encoder = folder, str(encoder)

    def run(self, job_folder, progress, train):
        """`train` takes a `Progress`, and has a real trainer run the job."""
        job = Job.load(job_folder)
        if job.encoder != self._encoder or job.options.recipe != "quick":
            train(progress)
        elif (kept := self._folder / _key(job)).with_suffix(".json").exists():
            self._copy(kept, job, job_folder / MODEL_FOLDER, progress)
        else:
            steps = []
            train(lambda step: (steps.append(asdict(step)), progress(step)))
            self._keep(job_folder / MODEL_FOLDER, steps, kept)

    def _keep(self, model, steps, kept):
        with FileLock(kept.with_suffix(".lock")):
            if not kept.exists():
                shutil.copytree(model, kept)
                kept.with_suffix(".json").write_text(json.dumps(steps))

    def _copy(self, kept, job, model, progress):
        with FileLock(kept.with_suffix(".lock")):
            steps = json.loads(kept.with_suffix(".json").read_text())
        for step in steps:
            progress(Step(**step))
        shutil.copytree(kept, model)
        replace(Manifest.load(model), id=job.model_id, labels=job.labels).save(model)


def _key(job):
    """All that a model depends on. A label's uid is drawn anew in each project, and only the manifest has it."""
    digest = replace(job, labels=[replace(label, uid="") for label in job.labels]).digest()
    of_base = sorted(Path(job.base.folder).rglob("*")) if job.base else []
    base = [digest_of(path) for path in of_base if path.is_file() and path.name != MANIFEST_NAME]
    essence = repr((digest, job.options.device, base)).encode() + job.corpus_vectors.tobytes()
    return hashlib.sha256(essence).hexdigest()[:24]

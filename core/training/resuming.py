"""Going on with a long run that was stopped, though a few answers have been given since."""

from dataclasses import replace

from rubricator.core.domain.documents import State
from rubricator.core.project import Project
from rubricator.core.training.job import Example, Job
from rubricator.core.training.snapshot import training_examples
from rubricator.core.util.progress import Progress

_NEWER_SHARE, _NEWER_ANSWERS = 0.25, 10  # a resumed run may leave out whichever is more


def resume_stopped(project: Project, job: Job, progress: Progress) -> tuple[Job, Progress]:
    """The stopped job's texts take the place of today's, if all else is the same and all of its answers still stand.

    Newer answers then count as given after the model was trained, and the progress says that they are left out.
    """
    try:
        stopped = Job.load(job.checkpoint_folder)
        resumed = replace(job, examples=stopped.examples, corpus=stopped.corpus, seeds=stopped.seeds)
        if not any(job.checkpoint_folder.glob(f"{resumed.digest()}-*")):
            return job, progress
    except (OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return job, progress
    if _answers(stopped.examples) == _answers(job.examples):
        return resumed, progress
    newer = max(len(job.examples) - len(stopped.examples), project.documents.reviewed_since(stopped.entry_id or 0))
    reviewed = set(project.documents.ids(State.REVIEWED))
    today = training_examples(project, [each.document_id for each in stopped.examples if each.document_id in reviewed])
    if newer > max(_NEWER_ANSWERS, _NEWER_SHARE * len(today)) or _answers(today) != _answers(stopped.examples):
        return job, progress
    without = f", without {newer:,} newer answer{'s' * (newer != 1)}"
    return replace(resumed, entry_id=stopped.entry_id), lambda step: progress(replace(step, stage=step.stage + without))


def _answers(examples: list[Example]) -> list[Example]:
    """An import may change which copy of a text measures the model, and that changes no answer."""
    return [replace(each, precedence=0) for each in examples]

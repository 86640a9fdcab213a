"""The second encoder that a quick job may read with, which is downloaded only once there is a reason to."""

from rubricator.core.inference.encoder_files import EncoderFiles, find_encoder, is_folder
from rubricator.core.inference.fetching import fetch_if_possible
from rubricator.core.inference.views import SECOND_ENCODER, SECOND_MEGABYTES, second_reference
from rubricator.core.training.job import Job
from rubricator.core.util.progress import Progress


def second_for(job: Job) -> EncoderFiles | None:
    """If the job may use one, and it is on this computer."""
    reference = _reference(job)
    return find_encoder(reference) if reference else None


def lacks_second(job: Job) -> bool:
    return bool(_reference(job)) and not second_for(job)


def fetch_second_for(job: Job, progress: Progress) -> bool:
    """Whether the job now has one that it lacked."""
    was_lacking, reference = lacks_second(job), _reference(job)
    reason = f"which reads tone and phrasing better ({SECOND_MEGABYTES} MB)"
    return bool(reference and fetch_if_possible(reference, reason, progress)) and was_lacking


def _reference(job: Job) -> str | None:
    """It reads English. A project whose encoder is a folder uses no network, and takes only the one in that folder."""
    if job.options.recipe != "quick" or not (first := find_encoder(job.encoder)) or first.name == SECOND_ENCODER:
        return None
    reference = second_reference(first)
    return reference if is_folder(reference) or ("en" in job.languages and not is_folder(job.encoder)) else None

"""Downloading files from the model hub. Nothing else uses the network."""

import io
from contextlib import suppress
from http import HTTPStatus
from pathlib import Path
from typing import Any

from rubricator.core.inference.encoder_files import TOKENIZER, pinned
from rubricator.core.util.errors import Cancelled, EncoderUnavailable, first_line
from rubricator.core.util.progress import Progress, Step

# How the stages begin that a person must be told of.
DOWNLOADING, GOING_WITHOUT = "Downloading the encoder", "Going on without"
_PATIENCE = 5  # seconds


class NotOnHub(EncoderUnavailable):
    """The hub says that there is no such file, which no later attempt would change."""


def download(repository: str, files: tuple[str, ...], revision: str | None, progress: Progress) -> list[Path]:
    from huggingface_hub import get_token, hf_hub_download
    from tqdm import tqdm

    class Reporter(tqdm):  # type: ignore[type-arg]
        def __init__(self, **options: Any) -> None:
            super().__init__(total=options.get("total"), initial=options.get("initial", 0), file=io.StringIO())

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            progress(Step(DOWNLOADING, int(self.n), int(self.total or 0), unit="B"))

    def fetched(file: str) -> Path:
        """The hub refuses a stale token even for a public model, so the person's token goes only where it is needed."""
        try:
            return Path(hf_hub_download(repository, file, revision=revision, tqdm_class=Reporter, token=False))
        except Exception as error:
            if _status(error) != HTTPStatus.UNAUTHORIZED or not get_token():
                raise
        return Path(hf_hub_download(repository, file, revision=revision, tqdm_class=Reporter, token=True))

    progress(Step(DOWNLOADING, unit="B"))
    try:
        return [fetched(file) for file in files]
    except Cancelled:
        raise
    except Exception as error:  # the hub client raises many unrelated types
        reason, status = first_line(error.__cause__ or error).rstrip("."), _status(error)
        check = "the name and the connection"
        if status == HTTPStatus.UNAUTHORIZED:
            reason, check = (
                "no public model has that name",
                "the name, or your Hugging Face token if the model is private",
            )
        raise (NotOnHub if status == HTTPStatus.NOT_FOUND else EncoderUnavailable)(
            f"Cannot download the encoder {pinned(repository, revision)} from huggingface.co ({reason}). "
            f"Check {check}, or use a local folder that holds its {' and '.join(files)}."
        ) from error


def require_hub(repository: str, progress: Progress) -> None:
    """One request. With no network, a download would go on trying for half a minute."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_url

    progress(Step(DOWNLOADING, unit="B"))
    try:
        get_hf_file_metadata(hf_hub_url(repository, TOKENIZER), token=False, timeout=_PATIENCE)
    except Exception as error:  # the hub client raises many unrelated types
        if _status(error) is None:
            raise EncoderUnavailable(f"huggingface.co does not answer ({first_line(error)}).") from error


def download_if_published(repository: str, file: str, commit: str, progress: Progress) -> Path | None:
    """The hub's cache then knows the answer. Its client notes a missing file only if the hub names the commit too."""
    from huggingface_hub.constants import HF_HUB_CACHE
    from huggingface_hub.file_download import repo_folder_name

    try:
        return download(repository, (file,), commit, progress)[0]
    except NotOnHub:
        note = Path(HF_HUB_CACHE, repo_folder_name(repo_id=repository, repo_type="model"), ".no_exist", commit, file)
        with suppress(OSError):
            note.parent.mkdir(parents=True, exist_ok=True)
            note.touch()
        return None


def _status(error: Exception) -> int | None:
    responses = (getattr(each, "response", None) for each in (error, error.__cause__))
    return next((int(response.status_code) for response in responses if response is not None), None)

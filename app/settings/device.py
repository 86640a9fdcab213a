"""The person's choice of the CPU, and what they have been told about the GPU. Both last from run to run."""

from rubricator.app.settings.recent import app_settings
from rubricator.core.util import gpu


def restore_device() -> str:
    """Puts the remembered choice into force, and returns it."""
    device = "cpu" if app_settings().value("device") == "cpu" else "auto"
    gpu.choose_cpu(device == "cpu")
    return device


def remember_device(device: str) -> None:
    app_settings().setValue("device", device)
    restore_device()


def was_told(reason: str) -> bool:
    return reason in _told()


def remember_told(reason: str) -> None:
    """Memory can run out again another day, and that is news."""
    if gpu.OUT_OF_MEMORY not in reason:
        app_settings().setValue("gpu_told", "\n".join([*_told(), reason]))


def _told() -> list[str]:
    return str(app_settings().value("gpu_told", "")).splitlines()

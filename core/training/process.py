"""Released names, now in `rubricator.core.trainer_process`."""
# ruff: noqa: F401

from rubricator.core.trainer_process import TrainerProcess

"""Released names, now in `rubricator.core.inference.held_out_scores`."""
# ruff: noqa: F401

from rubricator.core.inference.held_out_scores import HELD_OUT_NAME as TRIAL_NAME
from rubricator.core.inference.held_out_scores import HeldOutScores as Trial
from rubricator.core.inference.held_out_scores import Ids

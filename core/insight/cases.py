"""Released names, now in `rubricator.core.training.cases`."""
# ruff: noqa: F401

from rubricator.core.training.cases import cases_of, held_out_cases
from rubricator.core.training.cases import held_out_suggestions as trial_suggestions

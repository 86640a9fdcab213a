"""Released names, now in `rubricator.core.suggestion`."""
# ruff: noqa: F401

from rubricator.core.suggestion import Suggestion, any_of

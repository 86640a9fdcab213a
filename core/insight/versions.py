"""Released names, now in `rubricator.core.training.versions`."""
# ruff: noqa: F401

from rubricator.core.training.versions import VERSIONS_KEPT, Comparison, activate, is_clearly_worse, is_kept, prune

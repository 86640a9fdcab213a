"""Released names, now in `rubricator.core.reconciling`."""
# ruff: noqa: F401

from rubricator.core.reconciling import ALIAS, FIELDS, History, Reconciled, reconcile

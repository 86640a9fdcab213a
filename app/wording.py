"""Phrases that the window and the commands share."""

from rubricator.core.store.import_edits import ImportReport
from rubricator.core.store.models import ModelInfo
from rubricator.core.training.options import HEADS


def count_of(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def about(seconds: float) -> str:
    if seconds < 55:
        return f"about {max(1, round(seconds / 5)) * 5} s"
    return f"about {round(seconds / 60)} min" if seconds < 5400 else f"about {round(seconds / 3600)} h"


def value_text(value: object) -> str:
    """A cell of the user's, for reading."""
    return "; ".join(map(value_text, value)) if isinstance(value, list) else str(value)


def model_name(model: ModelInfo) -> str:
    source = count_of(model.examples, "example") if model.examples else "label names"
    recipe = "" if model.recipe == "quick" else f" ({model.recipe})"
    return f"Model {model.number}: {HEADS[model.head]}{recipe} from {source}"


def import_summary(report: ImportReport) -> str:
    parts = [f"Added {count_of(report.added, 'document')}"]
    if report.updated:
        parts.append(f"{report.updated:,} updated")
    if report.unchanged:
        parts.append(f"{report.unchanged:,} already here")
    if report.rejected:
        parts.append(f"{count_of(len(report.rejected), 'row')} rejected")
    if report.conflicts:
        parts.append(f"{len(report.conflicts):,} in conflict with earlier decisions")
    return "; ".join(parts) + "."

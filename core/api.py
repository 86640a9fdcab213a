"""The public Python API, which every later release keeps. `docs/python-api.md` describes each name."""

from rubricator.core.delivery.exported import export_model
from rubricator.core.errors import Cancelled, RubricatorError
from rubricator.core.exporting import export_file
from rubricator.core.formats.columns import ReadOptions
from rubricator.core.formats.label_file import read_label_file
from rubricator.core.formats.source import Source
from rubricator.core.importing import import_files
from rubricator.core.insight.best_guesses import best_guesses
from rubricator.core.insight.finish_line import finish_line
from rubricator.core.insight.finishing import apply_plan, precision_curve
from rubricator.core.insight.grouping import Breakdown
from rubricator.core.insight.results import count_results
from rubricator.core.insight.suspects import find_suspects
from rubricator.core.labels import parse_path
from rubricator.core.model import Model
from rubricator.core.original_export import export_original
from rubricator.core.progress import Step
from rubricator.core.project import Project
from rubricator.core.scoring import scoring_here
from rubricator.core.trainer_process import TrainerProcess
from rubricator.core.training.options import TrainOptions
from rubricator.core.training.retrain import retrain

__all__ = [
    "Breakdown",
    "Cancelled",
    "Model",
    "Project",
    "ReadOptions",
    "RubricatorError",
    "Source",
    "Step",
    "TrainOptions",
    "TrainerProcess",
    "apply_plan",
    "best_guesses",
    "count_results",
    "export_file",
    "export_model",
    "export_original",
    "find_suspects",
    "finish_line",
    "import_files",
    "parse_path",
    "precision_curve",
    "read_label_file",
    "retrain",
    "scoring_here",
]

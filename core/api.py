"""The public Python API, which every later release keeps. `docs/python-api.md` describes each name."""

from rubricator.core.deployment.model_export import export_model
from rubricator.core.domain.labels import parse_path
from rubricator.core.domain.sentiment import Sentiment
from rubricator.core.estimation.autolabel import best_guesses
from rubricator.core.estimation.autolabel_precision import apply_plan, precision_curve
from rubricator.core.estimation.finish_line import finish_line
from rubricator.core.estimation.grouping import Breakdown
from rubricator.core.evaluation.suspects import find_suspects
from rubricator.core.formats.label_file import read_label_file
from rubricator.core.formats.read_options import ReadOptions
from rubricator.core.formats.source import Source
from rubricator.core.inference.trainer_process import TrainerProcess
from rubricator.core.io.exporting import export_file
from rubricator.core.io.importing import import_files
from rubricator.core.io.original_export import export_original
from rubricator.core.model import Model
from rubricator.core.project import Project
from rubricator.core.results.counts import count_results
from rubricator.core.results.sentiments import count_by_sentiment
from rubricator.core.review.sentiment_check import draw_sentiments
from rubricator.core.scoring.scorer import scoring_here
from rubricator.core.scoring.sentiment_job import score_sentiments
from rubricator.core.training.options import TrainOptions
from rubricator.core.training.retrain import retrain
from rubricator.core.util.errors import Cancelled, RubricatorError
from rubricator.core.util.progress import Step

__all__ = [
    "Breakdown",
    "Cancelled",
    "Model",
    "Project",
    "ReadOptions",
    "RubricatorError",
    "Sentiment",
    "Source",
    "Step",
    "TrainOptions",
    "TrainerProcess",
    "apply_plan",
    "best_guesses",
    "count_by_sentiment",
    "count_results",
    "draw_sentiments",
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
    "score_sentiments",
    "scoring_here",
]

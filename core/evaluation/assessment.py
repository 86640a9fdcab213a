"""Everything that is shown of a model's quality."""

from dataclasses import dataclass, field, replace

from rubricator.core.analysis import quality
from rubricator.core.analysis.intervals import Estimate
from rubricator.core.analysis.metrics import MIN_SUPPORT, Outcomes
from rubricator.core.analysis.quality import FEWEST_DOCUMENTS, Bin, HeldOutExample
from rubricator.core.domain.labels import LabelTree
from rubricator.core.inference.held_out_scores import HELD_OUT_NAME, HeldOutScores
from rubricator.core.inference.predictor import Predictor
from rubricator.core.inference.training_record import TrainingRecord
from rubricator.core.project import Project
from rubricator.core.store.models import ModelInfo
from rubricator.core.training.base_model import UNKNOWN_TEXTS, inherited
from rubricator.core.training.held_out import held_out_examples, held_out_suggestions
from rubricator.core.util.progress import Progress, silent


@dataclass(frozen=True)
class CurvePoint:
    examples: int
    score: Estimate
    wrong_ids: list[int]
    wrong: list[HeldOutExample] = field(default_factory=list)


@dataclass(frozen=True)
class Assessment:
    model: ModelInfo
    tree: LabelTree
    measure: str
    headline: Estimate | None
    sample_size: int  # documents behind the headline
    documents: int  # behind the rest
    overall: Outcomes
    by_label: dict[int, Outcomes]
    hamming_loss: float | None
    confusions: list[tuple[int, int, list[int]]]
    calibration: list[Bin]
    curve: list[CurvePoint]
    has_held_out_scores: bool
    examples: list[HeldOutExample] = field(default_factory=list)
    elsewhere: TrainingRecord = field(default_factory=TrainingRecord)  # what the model learned in other projects

    @property
    def random_examples(self) -> list[HeldOutExample]:
        return [example for example in self.examples if example.is_random_sample]

    @property
    def totals(self) -> dict[str, Outcomes]:
        """For the headline's documents, and for all of them if that is more."""
        sampled = (
            {f"Fair sample of {self.sample_size:,}": quality.tally_of(self.random_examples).overall}
            if self.headline
            else {}
        )
        return sampled | (
            {f"All {self.documents:,}, with the hard ones": self.overall} if self.documents > self.sample_size else {}
        )

    @property
    def basis(self) -> str:
        """What the figures by label come from."""
        if not self.elsewhere.is_complete:
            return ""
        if self.hamming_loss is None:
            return "Review more documents, and figures for each label will appear here."
        hard = (
            f" {self.documents - self.sample_size:,} of them were not drawn at random. The queue chooses hard "
            "documents, so these figures are usually lower than those of the fair sample."
        )
        return (
            f"The figures for each label come from {self.documents:,} held-out documents."
            f"{hard if self.documents > self.sample_size else ''} Brackets hold 95% intervals, and a dash "
            f"stands for under {MIN_SUPPORT} cases. Hamming loss is {self.hamming_loss:.4f}."
        )

    @property
    def verdict(self) -> str:
        if not self.has_held_out_scores:
            return "This model has no held-out scores, so its quality is unknown. Retrain it."
        if not self.elsewhere.is_complete:
            return UNKNOWN_TEXTS
        if self.headline is None:
            return (
                f"There are too few held-out documents to measure the model. That takes {FEWEST_DOCUMENTS} that were "
                f"drawn at random or imported with labels, and there are {self.sample_size}."
            ) + (" Texts that the model learned in another project do not count." if self.elsewhere.examples else "")
        low, high = self.headline.low, self.headline.high
        return (
            f"{self.measure} is {self.headline.value:.0%}, and probably between {low:.0%} and {high:.0%}. "
            f"It was measured on a fair sample of {self.sample_size:,} held-out documents, which were drawn at random "
            "or imported with labels."
        )


def measure_name(single_label: bool) -> str:
    return "Accuracy" if single_label else "F1"


def assess(
    project: Project, model: ModelInfo, predictor: Predictor | None = None, progress: Progress = silent
) -> Assessment:
    examples = held_out_examples(project, model, predictor, progress)
    tree, single_label = project.tree(), project.single_label
    shown = examples if len(examples) >= FEWEST_DOCUMENTS else []
    tally = quality.tally_of(shown)
    return Assessment(
        model,
        tree,
        measure_name(single_label),
        quality.headline(examples, single_label),
        sum(example.is_random_sample for example in examples),
        len(shown),
        tally.overall,
        quality.by_label(shown, tree),
        tally.metrics({label.id for label in tree if tree.is_leaf(label.id)})["hamming_loss"] if shown else None,
        quality.confusions(shown),
        quality.calibration(shown),
        _curve(project, model, examples),
        (project.models_folder / model.id / HELD_OUT_NAME).is_file(),
        examples,
        inherited(project, model),
    )


def _curve(project: Project, model: ModelInfo, examples: list[HeldOutExample]) -> list[CurvePoint]:
    """From a cross-validation's smaller fits, or else from the versions so far. It ends at the headline."""
    held_out, single_label = HeldOutScores.load(project.models_folder / model.id), project.single_label

    def point(size: int, scored: list[HeldOutExample]) -> list[CurvePoint]:
        score = quality.headline(scored, single_label)
        wrong = [example for example in scored if not example.is_right]
        return [CurvePoint(size, score, [example.document_id for example in wrong], wrong)] if score else []

    if not inherited(project, model).is_complete:
        return []
    points = []
    if held_out and len(held_out.curve_sizes):
        ids = held_out.examples[held_out.curve_rows]
        for size, scores in zip(held_out.curve_sizes.tolist(), held_out.curve_scores, strict=True):
            made = held_out_suggestions(project, model, ids, scores)
            judged = (each for each in examples if each.document_id in made)
            points += point(size, [replace(each, suggestion=made[each.document_id], unlearned=0) for each in judged])
    if not points:
        latest = {each.examples: each.quality for each in reversed(project.models.all()) if each.recipe == model.recipe}
        earlier = sorted((size, figures) for size, figures in latest.items() if figures and size < model.examples)
        points = [CurvePoint(size, Estimate(*figures), []) for size, figures in earlier]
    return points + point(model.examples, examples)

"""Everything that is shown of a model's quality."""

from dataclasses import dataclass, field, replace

from rubricator.core.analysis import quality
from rubricator.core.analysis.intervals import Estimate
from rubricator.core.analysis.quality import FEWEST_CASES, FEWEST_DOCUMENTS, Bin, Case, Outcomes
from rubricator.core.inference.held_out_scores import HELD_OUT_NAME, HeldOutScores
from rubricator.core.inference.predictor import Predictor
from rubricator.core.inference.training_record import TrainingRecord
from rubricator.core.labels import LabelTree
from rubricator.core.progress import Progress, silent
from rubricator.core.project import Project
from rubricator.core.store.models import ModelInfo
from rubricator.core.training.base_model import UNKNOWN_TEXTS, inherited
from rubricator.core.training.cases import held_out_cases, held_out_suggestions


@dataclass(frozen=True)
class CurvePoint:
    examples: int
    score: Estimate
    wrong_ids: list[int]
    wrong: list[Case] = field(default_factory=list)


@dataclass(frozen=True)
class Assessment:
    model: ModelInfo
    tree: LabelTree
    measure: str
    headline: Estimate | None
    fair: int  # documents behind the headline
    documents: int  # behind the rest
    overall: Outcomes
    by_label: dict[int, Outcomes]
    hamming_loss: float | None
    confusions: list[tuple[int, int, list[int]]]
    calibration: list[Bin]
    curve: list[CurvePoint]
    has_trial: bool
    cases: list[Case] = field(default_factory=list)
    elsewhere: TrainingRecord = field(default_factory=TrainingRecord)  # what the model learned in other projects

    @property
    def fair_cases(self) -> list[Case]:
        return [case for case in self.cases if case.fair]

    @property
    def totals(self) -> dict[str, Outcomes]:
        """For the headline's documents, and for all of them if that is more."""
        fair = {f"Fair sample of {self.fair:,}": quality.overall(self.fair_cases)} if self.headline else {}
        return fair | (
            {f"All {self.documents:,}, with the hard ones": self.overall} if self.documents > self.fair else {}
        )

    @property
    def basis(self) -> str:
        """What the figures by label come from."""
        if not self.elsewhere.is_complete:
            return ""
        if self.hamming_loss is None:
            return "Review more documents, and figures for each label will appear here."
        hard = (
            f" {self.documents - self.fair:,} of them were not drawn at random. The queue chooses hard documents, "
            "so these figures are usually lower than those of the fair sample."
        )
        return (
            f"The figures for each label come from {self.documents:,} held-out documents."
            f"{hard if self.documents > self.fair else ''} Brackets hold 95% intervals, and a dash stands for under "
            f"{FEWEST_CASES} cases. Hamming loss is {self.hamming_loss:.4f}."
        )

    @property
    def verdict(self) -> str:
        if not self.has_trial:
            return "This model has no held-out scores, so its quality is unknown. Retrain it."
        if not self.elsewhere.is_complete:
            return UNKNOWN_TEXTS
        if self.headline is None:
            return (
                f"There are too few held-out documents to measure the model. That takes {FEWEST_DOCUMENTS} that were "
                f"drawn at random or imported with labels, and there are {self.fair}."
            ) + (" Texts that the model learned in another project do not count." if self.elsewhere.examples else "")
        low, high = self.headline.low, self.headline.high
        return (
            f"{self.measure} is {self.headline.value:.0%}, and probably between {low:.0%} and {high:.0%}. "
            f"It was measured on a fair sample of {self.fair:,} held-out documents, which were drawn at random or "
            "imported with labels."
        )


def measure_name(single_label: bool) -> str:
    return "Accuracy" if single_label else "F1"


def assess(
    project: Project, model: ModelInfo, predictor: Predictor | None = None, progress: Progress = silent
) -> Assessment:
    cases, tree, single_label = (
        held_out_cases(project, model, predictor, progress),
        project.tree(),
        project.single_label,
    )
    shown = cases if len(cases) >= FEWEST_DOCUMENTS else []
    return Assessment(
        model,
        tree,
        measure_name(single_label),
        quality.headline(cases, single_label),
        sum(case.fair for case in cases),
        len(shown),
        quality.overall(shown),
        quality.by_label(shown, tree),
        quality.hamming_loss(shown, tree) if shown else None,
        quality.confusions(shown),
        quality.calibration(shown),
        _curve(project, model, cases),
        (project.models_folder / model.id / HELD_OUT_NAME).is_file(),
        cases,
        inherited(project, model),
    )


def _curve(project: Project, model: ModelInfo, cases: list[Case]) -> list[CurvePoint]:
    """From a thorough run's smaller fits, or else from the versions so far. It ends at the headline."""
    held_out, single_label = HeldOutScores.load(project.models_folder / model.id), project.single_label

    def point(examples: int, scored: list[Case]) -> list[CurvePoint]:
        score = quality.headline(scored, single_label)
        wrong = [case for case in scored if not case.is_right]
        return [CurvePoint(examples, score, [case.document_id for case in wrong], wrong)] if score else []

    if not inherited(project, model).is_complete:
        return []
    points = []
    if held_out and len(held_out.curve_sizes):
        ids = held_out.examples[held_out.curve_rows]
        for size, scores in zip(held_out.curve_sizes.tolist(), held_out.curve_scores, strict=True):
            made = held_out_suggestions(project, model, ids, scores)
            judged = (each for each in cases if each.document_id in made)
            points += point(size, [replace(each, suggestion=made[each.document_id], unlearned=0) for each in judged])
    if not points:
        latest = {each.examples: each.quality for each in reversed(project.models.all()) if each.recipe == model.recipe}
        earlier = sorted((size, figures) for size, figures in latest.items() if figures and size < model.examples)
        points = [CurvePoint(size, Estimate(*figures), []) for size, figures in earlier]
    return points + point(model.examples, cases)

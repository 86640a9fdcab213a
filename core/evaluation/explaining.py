"""What lies behind a model's suggestion for one document, and which model and labels an error calls for."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass

from rubricator.core.domain.documents import Document, State
from rubricator.core.domain.labels import LabelTree
from rubricator.core.domain.suggestion import Suggestion
from rubricator.core.inference.evidence import WordWeight, weigh_words
from rubricator.core.inference.held_out_fits import fit_without, has_fit_without
from rubricator.core.inference.held_out_scores import HeldOutScores
from rubricator.core.inference.predictor import Prediction, Predictor
from rubricator.core.project import Project
from rubricator.core.store.models import ModelInfo
from rubricator.core.training.versions import is_kept
from rubricator.core.util.progress import Progress, silent

OpenModel = Callable[[ModelInfo], Predictor]


@dataclass(frozen=True)
class ModelChoice:
    model: ModelInfo
    held_out: bool = False  # its fit that had not learned the document, if it has one


@dataclass(frozen=True)
class Explanation:
    choice: ModelChoice  # `held_out` only if there was such a fit
    predictor: Predictor
    document: Document
    prediction: Prediction
    learned: frozenset[int]  # the documents that it learned from

    @classmethod
    def of(
        cls,
        project: Project,
        open_model: OpenModel,
        choice: ModelChoice,
        document: Document,
        progress: Progress = silent,
        *,
        occlude: bool = True,
    ) -> "Explanation":
        predictor = open_model(choice.model).cached_in(project.cache_folder, project.cache_limit)
        held_out = HeldOutScores.load(predictor.folder)
        learned = set(held_out.examples.tolist() if held_out else ())
        if held_out and choice.model.recipe != "quick":
            learned.difference_update(held_out.examples[held_out.rows].tolist())
        if fit := fit_without(predictor.folder, document.id) if choice.held_out else None:
            predictor = predictor.with_weights(fit.weights)
            learned.difference_update(fit.documents.tolist())
        prediction = predictor.explain(document.text, predictor.context_of(document.meta), progress, occlude=occlude)
        return cls(ModelChoice(choice.model, bool(fit)), predictor, document, prediction, frozenset(learned))

    @property
    def suggestion(self) -> Suggestion:
        return self.prediction.suggestion

    def scores_of(self, text: str) -> dict[int, float]:
        """For an altered copy of the document, which is not cached."""
        encoded = self.predictor.view_encoder.uncached().encode([text], [self.predictor.context_of(self.document.meta)])
        return self.predictor.predict_encoded(encoded, attention=False)[0].suggestion.scores

    def attention(self, label_id: int, extractor: str = "") -> list[WordWeight]:
        """Heaviest first. GLEN also has the extractors "global" and "local"."""
        attention, output = self.prediction.details.get(f"{extractor}_attention"), self._output(label_id)
        if attention is None or output is None:
            return self.prediction.evidence(label_id)
        return weigh_words(attention[output], self.prediction.word_spans)

    def matched_vectors(self, label_id: int) -> dict[int, int]:
        """LguidedLearn's: by each word's start, which of the label's vectors its heaviest token is nearest to."""
        output, details = self._output(label_id), self.prediction.details
        if "cosines" not in details or output is None:
            return {}
        nearest, spans = details["cosines"][output].argmax(0), self.prediction.word_spans
        return {
            int(spans[token, 0]): int(nearest[token])
            for token in self.prediction.attention[output].argsort()
            if spans[token, 1]
        }

    def _output(self, label_id: int) -> int | None:
        """For a parent, the likeliest under it."""
        return max(
            self.prediction.outputs_under.get(label_id, ()), key=self.prediction.output_scores.item, default=None
        )


@dataclass(frozen=True)
class GivenLabels:
    """What a person says of a document."""

    given: frozenset[int]  # the most specific labels
    unknown: frozenset[int] = frozenset()

    @classmethod
    def on(cls, document: Document, tree: LabelTree) -> "GivenLabels | None":
        if document.review is None or document.state is not State.REVIEWED:
            return None
        return cls(tree.most_specific(tree.replacements(document.labels)), document.review.unknown_labels(tree))

    def wrongly_suggested(self, suggestion: Suggestion) -> list[int]:
        return [each for each in suggestion.labels if each not in self.given | self.unknown]

    def missed(self, suggestion: Suggestion) -> list[int]:
        """Of the labels that the model knows, the likeliest first."""
        known = (each for each in self.given.difference(suggestion.labels) if each in suggestion.scores)
        return sorted(known, key=lambda each: -suggestion.scores[each])


def labels_to_contrast(
    suggestion: Suggestion, answer: GivenLabels | None, preferred: Collection[int] = ()
) -> tuple[int | None, int | None]:
    """On an error, the suggested label and the right one, or the one of them that there is. Else the likeliest."""
    errors = (answer.wrongly_suggested(suggestion), answer.missed(suggestion)) if answer else ()
    at_fault = [min(each, key=lambda label_id: label_id not in preferred) for each in errors if each]
    if len(at_fault) == 2:
        return at_fault[0], at_fault[1]
    likeliest = sorted(
        suggestion.scores, key=lambda each: (-suggestion.scores[each], -each)
    )  # a child before its parent
    return next(iter([*at_fault, *suggestion.labels, *likeliest]), None), None


def model_that_erred(
    project: Project, open_model: OpenModel, active: ModelInfo, document: Document, answer: GivenLabels | None
) -> ModelChoice:
    """Or else the active one. Once a model has learned an answer, it mostly gets that document right."""

    def choices() -> Iterator[ModelChoice]:
        yield ModelChoice(active)
        shown = project.documents.model_first_shown(document.id)
        earlier = (each for each in project.models.all() if each.id == shown and each != active)
        yield from (ModelChoice(each) for each in earlier if is_kept(project, each))
        yield ModelChoice(active, held_out=True)

    for choice in choices() if answer else ():
        suggestion = Explanation.of(project, open_model, choice, document, occlude=False).suggestion
        if answer and (answer.wrongly_suggested(suggestion) or answer.missed(suggestion)):
            return choice
    return ModelChoice(active)


def model_choices(project: Project, document_id: int) -> Sequence[ModelChoice]:
    """Every model that can still run, newest first, each followed by its fit that had not learned the document."""
    return [
        ModelChoice(model, held_out)
        for model in project.models.all()
        if is_kept(project, model)
        for held_out in (False, True)
        if not held_out or has_fit_without(project.models_folder / model.id, document_id)
    ]

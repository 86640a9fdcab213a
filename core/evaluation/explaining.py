"""What lies behind suggestions: for one text, and for one label across the corpus."""

import math
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from rubricator.core.domain.filters import Filter
from rubricator.core.domain.suggestion import any_of
from rubricator.core.inference.evidence import WordWeight, weigh_words
from rubricator.core.inference.predictor import Prediction, Predictor
from rubricator.core.inference.tokens import Floats
from rubricator.core.project import Project
from rubricator.core.search.document_search import nearest_to
from rubricator.core.util.progress import Progress, in_steps, silent

_DOCUMENTS_READ = 200
Span = tuple[int, int]


@dataclass(frozen=True)
class Explanation:
    text: str
    prediction: Prediction
    details: dict[str, Floats]  # what the head lays open, each [outputs, ...]; nothing in a model of the first format
    single_label: bool = False
    context: str = ""

    @classmethod
    def of(cls, predictor: Predictor, text: str, context: str = "") -> "Explanation":
        return cls(text, *predictor.inspect(text, context), predictor.manifest.single_label, context)

    def words(self, label_id: int, view: str = "") -> list[WordWeight]:
        """Heaviest first. GLEN also has the views "global" and "local"."""
        attention, output = self.details.get(f"{view}_attention"), self._output(label_id)
        if attention is None or output is None:
            return self.prediction.evidence(label_id)
        return weigh_words(attention[output], self.prediction.word_spans)

    def terms(self, label_id: int) -> list[float]:
        """The score before calibration: from the attention, the whole text, word counts, and any marked words."""
        output = self._output(label_id)
        return self.details["terms"][output].tolist() if "terms" in self.details and output is not None else []

    def leads(self, label_id: int) -> list[float]:
        """How far each of those terms lies above the average label's."""
        terms = self.terms(label_id)
        return (terms - self.details["terms"].mean(0)).tolist() if terms else []

    def base_lead(self, label_id: int) -> float | None:
        """The same for the term from a base model. None if the model learned on from none."""
        term, output = self.details.get("base_term"), self._output(label_id)
        return None if term is None or output is None else float(term[output] - term.mean())

    def score_without_attention(self, label_id: int) -> float | None:
        """None for a model whose attention is no separate term."""
        scores, under = self.details.get("scores_without_attention"), self.prediction.outputs_under.get(label_id)
        return None if scores is None or not under else any_of(scores[under].tolist(), self.single_label)

    def matched_vectors(self, label_id: int) -> dict[int, int]:
        """LguidedLearn's: by each word's start, which of the label's vectors its heaviest token is nearest to."""
        output = self._output(label_id)
        if "cosines" not in self.details or output is None:
            return {}
        nearest, spans = self.details["cosines"][output].argmax(0), self.prediction.word_spans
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


def without_words(text: str, struck: Collection[Span]) -> str:
    kept, place = [], 0
    for start, end in sorted(struck):
        kept.append(text[place:start])
        place = max(place, end)
    return "".join([*kept, text[place:]])


@dataclass(frozen=True)
class TopWord:
    word: str
    weight: float  # its mean share of the label's attention
    document_ids: list[int]


def top_words(
    project: Project, predictor: Predictor, label_id: int, count: int, progress: Progress = silent
) -> list[TopWord]:
    """In documents that carry the label or are suggested it, spread over the corpus."""
    members = sorted(
        {
            each
            for wanted in (Filter(label=label_id, people_only=True), Filter(suggested=label_id))
            for each in project.documents.matching(wanted)
        }
    )
    members = members[:: math.ceil(len(members) / _DOCUMENTS_READ) or 1]
    predictor = predictor.cached_in(project.cache_folder, project.cache_limit)
    weights: dict[str, dict[int, float]] = defaultdict(lambda: defaultdict(float))
    for some in in_steps(members, "Reading its documents", progress, 8):
        documents = project.documents.many(some)
        for position, prediction in predictor.predict_lazily(predictor.encode(documents), attention=True):
            document = documents[position]
            for word in prediction.evidence(label_id)[:30]:
                weights[document.text[word.start : word.end].lower()][document.id] += word.weight
    found = (
        TopWord(word, sum(each.values()) / len(members), list(each))
        for word, each in weights.items()
        if any(each.values())
    )
    return sorted(found, key=lambda each: -each.weight)[:count]


def nearest_examples(
    project: Project, document_id: int, label_id: int, count: int, progress: Progress = silent
) -> list[int]:
    """Documents that people gave that label, nearest to this one first."""
    given = project.documents.matching(Filter(label=label_id, people_only=True))
    examples = [each for each in given if each != document_id]
    return nearest_to(project, document_id, examples, progress)[:count]


def heaviest_words(by_label: Sequence[Sequence[WordWeight]], count: int) -> list[Span]:
    """Those that any of the labels weighs most, in the order of the text."""
    heaviest: dict[Span, float] = defaultdict(float)
    for word in (word for words in by_label for word in words if word.weight):
        heaviest[word.start, word.end] = max(heaviest[word.start, word.end], word.weight)
    return sorted(sorted(heaviest, key=lambda span: -heaviest[span])[:count])

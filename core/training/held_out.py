"""The reviewed documents that a model was not fitted on, with what it says of them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from rubricator.core.analysis.near_copies import MOST_CHARACTERS, copy_groups
from rubricator.core.analysis.quality import HeldOutExample
from rubricator.core.domain.documents import State
from rubricator.core.domain.suggestion import Suggestion
from rubricator.core.inference.decoding import Decoder
from rubricator.core.inference.held_out_scores import CROSS_VALIDATION_FOLDS, FOLDS, HeldOutScores, Ids
from rubricator.core.inference.manifest import Manifest
from rubricator.core.inference.predictor import Predictor
from rubricator.core.inference.tokens import Floats
from rubricator.core.project import Project
from rubricator.core.store.database import chunks
from rubricator.core.store.models import ModelInfo
from rubricator.core.training.base_model import maybe_learned_elsewhere
from rubricator.core.util.progress import Progress, in_steps, silent

_MOST_SCORED_AFRESH = 3000


def held_out_examples(
    project: Project,
    model: ModelInfo,
    predictor: Predictor | None = None,
    progress: Progress = silent,
    *,
    since: bool = True,
) -> list[HeldOutExample]:
    """Those that its training held out, and those reviewed since. Without its predictor, only what is scored already.

    A text that it learned from, as a copy or in another project, is left out. Copies of one another count once.
    """
    held_out = HeldOutScores.load(project.models_folder / model.id)
    if held_out is None:
        return []
    suggestions = held_out_suggestions(
        project, model, held_out.examples[held_out.rows[held_out.countable]], held_out.scores[held_out.countable]
    )
    a_fold = len(held_out.examples) / (CROSS_VALIDATION_FOLDS if len(held_out.vectors) else FOLDS)
    unlearned = a_fold / max(1, model.examples, len(held_out.examples)) if model.recipe == "quick" else 0
    examples = [replace(example, unlearned=unlearned) for example in examples_of(project, suggestions, progress)]
    if not since:
        return examples
    learned = held_out.examples.tolist()
    later = sorted(set(project.documents.ids(State.REVIEWED)).difference(learned))
    later = without_copies(project, _random_first(project, later), of=learned)
    seen = maybe_learned_elsewhere(project, model, later)
    later = [each for each in later if each not in seen]
    suggestions = {each: made for each, made in project.models.suggestions(later).items() if made.model_id == model.id}
    if predictor:
        waiting = [each for each in later if each not in suggestions]
        spread = waiting[:: -(-len(waiting) // _MOST_SCORED_AFRESH) or 1]
        suggestions |= dict(_score(project, predictor, spread, progress))
    return sorted(examples + examples_of(project, suggestions, progress), key=lambda example: example.document_id)


def without_copies(project: Project, document_ids: Sequence[int], of: Sequence[int] = ()) -> list[int]:
    """The first of each group of copies and near-copies, unless that group has one of the documents `of`."""
    if not document_ids:
        return []
    texts = project.documents.openings([*of, *document_ids], MOST_CHARACTERS, deleted_too=True)
    groups = copy_groups(list(texts.values())).tolist()
    firsts = {each for place, each in enumerate(texts) if groups[place] == place}
    return [each for each in document_ids if each in firsts]


def _random_first(project: Project, document_ids: Sequence[int]) -> list[int]:
    """Those that a person read and answered whole."""
    imports_are_random = not project.documents.any_imported_draws()
    reviews = {
        each: review for some in chunks(document_ids) for each, review in project.documents.reviews(some).items()
    }
    answered = [each for each in document_ids if each in reviews and reviews[each].is_answer]
    return sorted(answered, key=lambda each: not reviews[each].is_random_sample(imports_are_random))


def held_out_suggestions(
    project: Project, model: ModelInfo, document_ids: Ids, scores: Floats
) -> dict[int, Suggestion]:
    decoder = Decoder(Manifest.load(project.models_folder / model.id))
    remapper = decoder.remapper(project.tree())
    pairs = zip(document_ids.tolist(), scores, strict=True)
    return {each: remapper.suggestion(decoder.suggestion(row)) for each, row in pairs}


def examples_of(
    project: Project, suggestions: Mapping[int, Suggestion], progress: Progress = silent
) -> list[HeldOutExample]:
    """Answers given in bulk are left out: nobody read those documents, and some answers were the model's own.

    So are answers for single labels, against which a wrong suggestion could never count.
    """
    tree, imports_are_random = project.tree(), not project.documents.any_imported_draws()
    suggestions = _new_to_their_models(project, suggestions)
    examples: list[HeldOutExample] = []
    for some in in_steps(sorted(suggestions), "Comparing with your answers", progress):
        for document_id, review in project.documents.reviews(some).items():
            if review.is_answer:
                given, unknown = tree.most_specific(review.yes), review.unknown_labels(tree)
                examples.append(
                    HeldOutExample(
                        document_id,
                        given,
                        unknown,
                        suggestions[document_id],
                        review.is_random_sample(imports_are_random),
                    )
                )
    return examples


def _new_to_their_models(project: Project, suggestions: Mapping[int, Suggestion]) -> dict[int, Suggestion]:
    makers, seen = {made.model_id for made in suggestions.values()}, set[int]()
    for model in project.models.all():
        if model.id in makers:
            own = [each for each, made in suggestions.items() if made.model_id == model.id]
            seen |= maybe_learned_elsewhere(project, model, own)
    return {each: made for each, made in suggestions.items() if each not in seen}


def _score(
    project: Project, predictor: Predictor, document_ids: Sequence[int], progress: Progress
) -> Iterator[tuple[int, Suggestion]]:
    predictor.follow(project.tree())
    predictor = predictor.cached_in(project.cache_folder, project.cache_limit)
    for some in in_steps(document_ids, "Scoring the newly reviewed documents", progress, 16):
        documents = project.documents.many(some)
        predictions = predictor.predict_encoded(predictor.encode(documents), attention=False)
        yield from ((document.id, each.suggestion) for document, each in zip(documents, predictions, strict=True))

"""A project's answers, labels and a sample of its texts as a training job."""

import random
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rubricator.core.domain.context import context_of
from rubricator.core.domain.documents import Origin, State
from rubricator.core.domain.label_words import words_of
from rubricator.core.inference.encoder import Encoder
from rubricator.core.inference.encoder_files import encoder_reference
from rubricator.core.inference.fetching import fetch_encoder
from rubricator.core.inference.view_encoder import CONTEXT_CHARACTERS
from rubricator.core.project import Project
from rubricator.core.scoring.embedder import Embedder
from rubricator.core.scoring.project_encoder import project_languages
from rubricator.core.training.base_model import base_for, encoder_to_tune
from rubricator.core.training.job import Example, Job, TaughtWord, new_model_id
from rubricator.core.training.options import TrainOptions
from rubricator.core.util.errors import RubricatorError
from rubricator.core.util.progress import Progress

CORPUS_SAMPLE = 2000  # texts, for counting words
CORPUS_VECTORS = 5000
MOST_EXAMPLES = 100_000  # the trainer holds them in memory
_CORPUS_TEXT_CHARACTERS = 20_000
_VOCABULARY_SAMPLE = (50_000, 4000)  # texts, and characters of each, whose words are looked up in a file of vectors
_SEED_CHARACTERS = 300_000
_FEWEST_SEEDS = 5


def snapshot(project: Project, options: TrainOptions) -> Job:
    usual = project.pinned_encoder if options.recipe == "quick" else encoder_to_tune(project)
    encoder = encoder_reference(options.encoder) if options.encoder else usual
    base = base_for(project, encoder) if options.recipe == "quick" else None
    # A base model's graph takes the context that it learned.
    columns = (base and base.context_columns) or (project.context_columns if options.recipe == "quick" else [])
    examples = [] if options.names_only else training_examples(project, _chosen_documents(project, options), columns)
    tree, single_label = project.tree(), project.single_label
    if not tree:
        raise RubricatorError(f"{project.subject} has no labels to learn. Add some, or import a file that has them.")
    options.check(single_label, len(examples))
    corpus_size = _VOCABULARY_SAMPLE if options.glove else (CORPUS_SAMPLE, _CORPUS_TEXT_CHARACTERS)
    corpus = project.documents.sample_openings(*corpus_size)
    contexts = project.documents.contexts(list(corpus), columns) if columns else {}
    return Job(
        model_id=new_model_id(),
        options=options,
        single_label=single_label,
        labels=list(tree),
        examples=examples,
        corpus=list(corpus.values()),
        encoder=encoder,
        cache_folder=str(project.cache_folder),
        seeds=[] if options.recipe == "paper" else _seeds(project),
        words=[
            TaughtWord(label.id, *word)
            for label in tree
            for word in words_of(label).items()
            if options.recipe != "paper"
        ],
        base=base,
        languages=project_languages(project),
        context_columns=columns,
        corpus_contexts=[contexts.get(each, "")[:CONTEXT_CHARACTERS] for each in corpus if columns],
    )


def training_examples(project: Project, document_ids: list[int], context_columns: Sequence[str] = ()) -> list[Example]:
    reviewed = project.documents.many(document_ids)
    tree, single_label, examples = project.tree(), project.single_label, []
    imports_are_random = not project.documents.any_imported_draws()
    for document in reviewed:
        # With one label a document, a dispute or a mere refusal leaves no label known to be right.
        is_refusal = document.review and document.review.is_partial and not document.labels
        # A text that was answered once is learned once, or its copies would make the other labels seem rare.
        is_read = document.review and document.review.origin is not Origin.COPY
        if document.review and is_read and not (single_label and (document.disputed or is_refusal)):
            review = document.review.apart_from(document.disputed)
            examples.append(
                Example(
                    document.text,
                    sorted(review.yes),
                    sorted(review.unknown_labels(tree)),
                    document.id,
                    review.is_partial,
                    review.is_answer + review.is_random_sample(imports_are_random),
                    context=context_of(document.meta, context_columns)[:CONTEXT_CHARACTERS],
                )
            )
    return examples


def with_corpus_vectors(project: Project, job: Job, progress: Progress, *, encode: bool) -> Job:
    """A quick job learns from the unlabelled documents: those that are encoded, or with `encode`, a full sample."""
    if job.options.recipe != "quick":
        return job
    files = fetch_encoder(job.encoder, progress)
    if encode:
        sample = project.documents.sample(CORPUS_VECTORS)
        vectors = project.vectors.many(sample, files.fingerprint())
        if len(vectors) < len(sample):
            vectors = Embedder(project, Encoder(files, allow_cuda=job.options.device != "cpu")).vectors(
                sample, progress
            )
    else:
        vectors = project.vectors.many(project.vectors.sample(CORPUS_VECTORS), files.fingerprint())
    return replace(job, corpus_vectors=np.array([vectors[each] for each in sorted(vectors)], np.float32))


def _seeds(project: Project) -> list[Example]:
    """Every retrain reads them, so the labels share an allowance of text. A person's answer overrules a seed."""
    by_label, tree, seeds = project.labels.seeds(), project.tree(), []
    for label_id, document_ids in by_label.items():
        ids = random.Random(0).sample(document_ids, len(document_ids))
        texts, reviews = project.documents.openings(ids, _CORPUS_TEXT_CHARACTERS), project.documents.reviews(ids)
        allowance = _SEED_CHARACTERS / len(by_label)
        for number, (each, text) in enumerate(texts.items()):
            review = reviews.get(each)
            is_refused = review is not None and review.says_no_to(label_id, tree)
            if not is_refused and (allowance > 0 or number < _FEWEST_SEEDS):
                seeds.append(Example(text, [label_id], document_id=each))
                allowance -= len(text)
    return seeds


def _chosen_documents(project: Project, options: TrainOptions) -> list[int]:
    """Past the most that it may take, the answers made here come first, and then a random sample of the rest."""
    documents, most = project.documents, options.most_examples or MOST_EXAMPLES
    if documents.counts().reviewed <= most:
        return documents.ids(State.REVIEWED)
    drawn = documents.draw(most, State.REVIEWED, random.Random(0))
    return list(dict.fromkeys([*documents.answered_here(most), *drawn]))[:most]

"""Running one job: train by its recipe, export, and describe the result."""

import functools
import gc
import shutil
import threading
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from tokenizers import Tokenizer
from tokenizers.models import WordLevel

from rubricator.core.domain.labels import LabelTree
from rubricator.core.domain.rare_words import FEWEST_HOLDERS
from rubricator.core.inference.encoder import Encoder
from rubricator.core.inference.encoder_files import EncoderFiles, find_encoder, unpinned
from rubricator.core.inference.held_out_fits import HeldOutFit, save_fits
from rubricator.core.inference.held_out_scores import HeldOutScores
from rubricator.core.inference.manifest import GRAPH_NAME, OWN_ENCODER, Manifest
from rubricator.core.inference.state_cache import StateCache
from rubricator.core.inference.training_record import TrainingRecord
from rubricator.core.training.job import Job
from rubricator.core.training.model_inputs import ModelInputs
from rubricator.core.util.errors import EncoderUnavailable
from rubricator.core.util.progress import Progress, Step
from rubricator.trainer import distributed
from rubricator.trainer.deep import train_deep
from rubricator.trainer.devices import choose_device, gpu_problem_in, leave_gpu
from rubricator.trainer.export import check_export, differing_weights, export_head, join_base
from rubricator.trainer.paper import train_paper
from rubricator.trainer.quick import train_quick
from rubricator.trainer.recipe import TrainContext, Trained
from rubricator.trainer.targets import choose_outputs, make_targets
from rubricator.trainer.transformer import Transformer

_TRACED = ["Two texts", "of different lengths, to trace the graph with."]
_CHECKED = ["?", "Another shape than the graph was traced with, so that a frozen size shows.", "A third text."]


def train_context(job: Job, model_folder: Path, progress: Progress) -> TrainContext:
    tree = LabelTree(job.labels)
    outputs = choose_outputs(tree, job.examples, job.single_label, job.base)
    targets = make_targets(tree, outputs, job.examples, job.single_label)
    return TrainContext(job, tree, outputs, targets, choose_device(job.options.device), model_folder, progress)


def run_job(job: Job, model_folder: Path, progress: Progress) -> None:
    context = train_context(job, model_folder, progress)
    try:
        _train_and_save(context)
        return
    except RuntimeError as error:
        if context.device.type == "cpu" or not (problem := gpu_problem_in(error)):
            raise
    # Outside the handler, whose traceback holds the run's tensors.
    release_gpu_memory()
    leave_gpu(problem, may_fall_back=job.options.device == "auto" and distributed.processes() == 1)
    shutil.rmtree(model_folder)
    on_cpu = replace(job, options=replace(job.options, device="cpu"))  # it resumes from the same checkpoint
    _train_and_save(train_context(on_cpu, model_folder, progress))


def _train_and_save(context: TrainContext) -> None:
    job, progress = context.job, context.progress
    progress(Step("Reading documents"))
    context.model_folder.mkdir()
    torch.manual_seed(job.options.seed)
    if job.options.recipe == "paper":
        trained = train_paper(context)
    else:
        trained = (train_deep if job.options.recipe == "deep" else train_quick)(context, _cache_for(job))
    progress(Step("Saving the model"))
    if not distributed.rank():
        _save(context, trained)


def release_gpu_memory() -> None:
    """The process stays warm between jobs, and torch would keep all that the last one took."""
    if torch.cuda.is_initialized():
        gc.collect()
        with suppress(RuntimeError):  # a GPU that has failed refuses even this
            torch.cuda.empty_cache()


def convert_encoder(weights: Path, target: Path, progress: Progress) -> None:
    progress(Step("Converting the encoder"))
    Transformer(weights).save(target)


def start_shared_threads() -> None:
    """Threads keep the priority of the one that starts them, so a job at low priority must not be the first to."""
    Tokenizer(WordLevel({"a": 0}, "a")).encode_batch(["a", "a"])


@functools.cache
def warm_up() -> None:
    """Pays for the imports behind the first optimiser before anyone is waiting."""
    torch.optim.Adam([torch.zeros(1, requires_grad=True)])
    gc.collect()
    gc.freeze()  # or each full collection in a run would look through all of torch


def _save(context: TrainContext, trained: Trained) -> None:
    job, folder, head, encoder = context.job, context.model_folder, trained.head.cpu(), trained.encoder.cache.encoder
    base = Path(job.base.folder) / GRAPH_NAME if job.base else None
    uncached = trained.encoder.uncached()
    texts = _CHECKED + [text[:1000] for text in job.corpus[:2]]
    checked = uncached.encode(texts, [*texts[1:], ""])
    export_head(head, uncached.encode(_TRACED), folder / GRAPH_NAME, base)
    check_export(head, checked, folder / GRAPH_NAME, base)
    if base:
        join_base(head, checked, folder / GRAPH_NAME, base)
    (job.base.record() if job.base else TrainingRecord()).followed_by(context.texts).save(folder)
    ModelInputs.of(job).save(folder)
    rows, ids = trained.held_out.numpy(), np.array([example.document_id for example in job.examples], np.int64)
    fits = [HeldOutFit(ids[fold.numpy()], differing_weights(head, each)) for fold, each in trained.held_out_fits]
    save_fits(folder, fits)
    HeldOutScores(
        ids,
        rows,
        head.calibration.probabilities(trained.held_out_logits).numpy(),
        context.copies.is_counted.numpy()[rows],
        FEWEST_HOLDERS,
        **trained.extras,
    ).save(folder)
    Manifest(
        id=job.model_id,
        head=job.head,
        recipe=job.options.recipe,
        seed=job.options.seed,
        trained_on=context.device.type,
        examples=job.all_examples,
        encoder=unpinned(job.encoder)[0],
        encoder_revision=encoder.files.revision,
        encoder_fingerprint=encoder.fingerprint,
        single_label=job.single_label,
        labels=job.labels,
        outputs=context.outputs,
        threshold=head.calibration.threshold,
        at_least_one=head.calibration.at_least_one,
        own_encoder=(folder / OWN_ENCODER).is_dir(),
        max_tokens=encoder.splitter.max_tokens,
        variant=job.options.variant,
        int8=job.options.recipe == "quick",
        follows_settings=True,
        views=list(uncached.views),
        context_columns=job.context_columns if uncached.with_context else [],
    ).sealed(folder).save(folder)


def _cache_for(job: Job) -> StateCache:
    files = find_encoder(job.encoder)
    if files is None or files.graph is None:
        raise EncoderUnavailable(f"The encoder {job.encoder} has not been downloaded.")
    if job.options.recipe == "deep":
        files = replace(files, settings=files.settings.for_tuning())
    # An fp32 session keeps threads of its own, at the priority of the thread that opened it.
    encoder = _load_encoder(
        files, (files.fingerprint(), files.int8_graph() or threading.get_ident()), job.options.device != "cpu"
    )
    return StateCache(Path(job.cache_folder), encoder, size_limit=None)


@functools.lru_cache(maxsize=1)
def _load_encoder(files: EncoderFiles, _version: object, allow_cuda: bool) -> Encoder:
    return Encoder(files, allow_cuda=allow_cuda)

"""Running one job: encode what it needs, train, export, and describe the result."""

import functools
from pathlib import Path

import torch

from rubricator.core.errors import EncoderUnavailable, RubricatorError
from rubricator.core.inference.encoder import Encoder
from rubricator.core.inference.encoder_files import EncoderFiles, find_encoder
from rubricator.core.inference.manifest import GRAPH_NAME, Manifest
from rubricator.core.inference.state_cache import StateCache
from rubricator.core.labels import LabelTree
from rubricator.core.progress import Progress, Step
from rubricator.core.training.job import Job
from rubricator.trainer.export import check_export, export_head
from rubricator.trainer.features import corpus_statistics
from rubricator.trainer.quick import Material, sample_size, train_quick
from rubricator.trainer.statements import encode_statements
from rubricator.trainer.targets import choose_outputs, make_targets

_TRACED = ["Two texts", "of different lengths, to trace the graph with."]
_CHECKED = ["?", "Another shape than the graph was traced with, so that a frozen size shows.", "A third text."]


def choose_device(name: str) -> torch.device:
    if name == "cuda" and not torch.cuda.is_available():
        raise RubricatorError("torch finds no CUDA GPU on this computer. Use --device cpu, or leave --device out.")
    return torch.device("cuda" if name != "cpu" and torch.cuda.is_available() else "cpu")


def run_job(job: Job, model_folder: Path, progress: Progress, cache: StateCache | None = None) -> None:
    device = choose_device(job.options.device)
    progress(Step("Reading documents"))
    cache = cache or _cache_for(job)
    encoder, tree = cache.encoder, LabelTree(job.labels)
    outputs = choose_outputs(tree, job.examples, job.single_label)
    token_ids = encoder.token_ids(job.corpus)
    size = sample_size([len(ids) for ids in token_ids])
    encoded = cache.encode(job.corpus[:size] + [example.text for example in job.examples], progress)
    material = Material(
        encode_statements(tree, outputs, lambda texts: cache.encode(texts, progress)),
        corpus_statistics(encoded[:size], token_ids, encoder.vocabulary_size, encoder.width),
        encoded[:size],
        encoded[size:],
        make_targets(tree, outputs, job.examples, job.single_label),
    )
    torch.manual_seed(job.options.seed)
    head = train_quick(material, job.head, device, progress)
    progress(Step("Saving the model"))
    model_folder.mkdir()
    export_head(head, cache.encode(_TRACED), model_folder / GRAPH_NAME)
    check_export(head, cache.encode(_CHECKED) + encoded[-3:], model_folder / GRAPH_NAME)
    Manifest(
        id=job.model_id,
        head=job.head,
        recipe=job.options.recipe,
        seed=job.options.seed,
        trained_on=device.type,
        examples=len(job.examples),
        encoder=job.encoder,
        encoder_fingerprint=encoder.fingerprint,
        single_label=job.single_label,
        labels=job.labels,
        outputs=outputs,
        threshold=head.calibration.threshold,
        at_least_one=head.calibration.at_least_one,
    ).save(model_folder)


def warm_up() -> None:
    """Pays for the imports behind the first optimiser before anyone is waiting."""
    torch.optim.Adam([torch.zeros(1, requires_grad=True)])


def _cache_for(job: Job) -> StateCache:
    files = find_encoder(job.encoder)
    if files is None:
        raise EncoderUnavailable(f"The encoder {job.encoder} has not been downloaded.")
    encoder = _load_encoder(files, files.graph.stat().st_mtime_ns, job.options.device != "cpu")
    # What training needs is cached whatever the limit, or every retrain would encode it again.
    return StateCache(Path(job.cache_folder), encoder, size_limit=None)


@functools.lru_cache(maxsize=1)
def _load_encoder(files: EncoderFiles, _modified: int, allow_cuda: bool) -> Encoder:
    return Encoder(files, allow_cuda=allow_cuda)

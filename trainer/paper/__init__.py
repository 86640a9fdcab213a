"""The paper recipe: each model as published, trained from nothing."""

import torch
from torch import Tensor, nn

from rubricator.core.inference.encoder import Encoder
from rubricator.core.inference.encoder_files import TOKENIZER
from rubricator.core.inference.manifest import OWN_ENCODER, own_encoder_files
from rubricator.core.inference.view_encoder import ViewEncoder
from rubricator.core.util.errors import RubricatorError
from rubricator.core.util.progress import in_steps
from rubricator.trainer.calibration import CalibratedHead, Calibration, with_threshold
from rubricator.trainer.checkpoint import Checkpoint
from rubricator.trainer.epochs import Run, Schedule, held_out_logits
from rubricator.trainer.paper import glen, lguided
from rubricator.trainer.paper.layers import WordVectors
from rubricator.trainer.paper.vocabulary import make_vocabulary
from rubricator.trainer.recipe import TrainContext, Trained
from rubricator.trainer.statements import categories_of
from rubricator.trainer.stepping import Stepper
from rubricator.trainer.token_store import TokenStore
from rubricator.trainer.transformer import Transformer

MAX_TOKENS = 500
BATCH_SIZE = 25
RATE = 0.001
_PATIENCE = 3
_STEPS_BEFORE_GIVING_UP = 200  # a small project's epoch is a handful of steps, and learning starts slowly
_TEXTS_A_STEP = 32


def train_paper(context: TrainContext) -> Trained:
    targets, device, progress = context.targets, context.device, context.progress
    rows, held_out = context.copies.hold_out()
    model, encoder = build(context)
    texts, encoded = context.texts, []
    for some in in_steps(texts, "Reading documents", progress, _TEXTS_A_STEP):
        encoded += encoder.encode(some)
    optimiser = torch.optim.Adam(
        [each for each in model.to(device).parameters() if each.requires_grad], RATE, fused=True
    )
    stepper = Stepper(model, optimiser, TokenStore(encoded, device), targets, device)
    as_published = Calibration(targets.single_label, at_least_one=targets.single_label, threshold=0.5)

    def error_of(logits: Tensor) -> float:
        """One minus the papers' own measure; the loss only breaks ties, as when nothing is suggested yet."""
        answers = targets[held_out]
        chosen = (logits == logits.max(1, keepdim=True).values if targets.single_label else logits > 0) & answers.known
        f1 = 2 * (chosen * answers.yes).sum() / (chosen.sum() + answers.yes.sum()).clamp(min=1)
        return 1 - float(f1) + 1e-4 * float(answers.loss(logits)) / len(answers)

    patience = max(_PATIENCE, _STEPS_BEFORE_GIVING_UP * BATCH_SIZE // len(rows))
    schedule = Schedule(context.epochs, BATCH_SIZE, patience, context.job.options.seed, averages=True)
    checkpoint = Checkpoint(context.job, held_out, encoder.files.tokenizer)
    Run(stepper, schedule, checkpoint, progress).train(rows, held_out, error_of)
    logits = held_out_logits(stepper, held_out, BATCH_SIZE, progress)
    rule = (
        as_published
        if targets.single_label
        else with_threshold(Calibration(single_label=False, at_least_one=True), logits, targets[held_out])
    )
    return Trained(CalibratedHead(model, rule), ViewEncoder.plain(encoder), held_out, logits)


def build(context: TrainContext) -> tuple[nn.Module, Encoder]:
    """The untrained model, and its encoder, which this writes into the model's folder."""
    options, labels, folder = context.job.options, len(context.outputs), context.model_folder / OWN_ENCODER

    def written_encoder() -> Encoder:
        return Encoder(
            own_encoder_files(context.model_folder),
            allow_cuda=options.device != "cpu",
            max_tokens=MAX_TOKENS,
            int8=False,
        )

    if layers := options.transformer_layers:
        Transformer(context.encoder_weights(), layers).save(folder)
        encoder = written_encoder()
        return lguided.PaperLguided(None, labels, options.variant, encoder.width // layers, layers), encoder
    is_glen = context.job.head == "glen"
    width, dropout = (glen.WIDTH, glen.DROPOUT) if is_glen else (lguided.WIDTH, lguided.DROPOUT)
    vectors = make_vocabulary(context.job, width, folder / TOKENIZER, context.progress)
    words = WordVectors(vectors, dropout if options.dropout is None else options.dropout, frozen=options.freeze_vectors)
    if not is_glen:
        return lguided.PaperLguided(lguided.Contextual(words), labels, options.variant), written_encoder()
    if words.width % 2:
        raise RubricatorError(f"GLEN needs word vectors of an even width, and these have {words.width} numbers.")
    return glen.PaperGlen(words, categories_of(context.tree, context.outputs), options.variant), written_encoder()

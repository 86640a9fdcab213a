"""A training job as a folder that another machine can run, and bringing its model back."""

import json
import re
from collections import Counter
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from rubricator.core.deployment.model_import import copy_model, try_out
from rubricator.core.domain.rare_words import FEWEST_HOLDERS
from rubricator.core.domain.tone import share_about_tone
from rubricator.core.erasure.written_files import WrittenKind
from rubricator.core.inference.bundle import copy_encoder, copy_file, public_name
from rubricator.core.inference.encoder_files import TOKENIZER, WEIGHT_FILES, unpinned, weights_reference
from rubricator.core.inference.fetching import fetch_encoder, fetch_weights
from rubricator.core.inference.held_out_scores import HELD_OUT_NAME, HeldOutScores
from rubricator.core.inference.manifest import GRAPH_NAME, MANIFEST_NAME, OWN_ENCODER, Manifest, damaged, is_model
from rubricator.core.inference.training_record import TrainingRecord
from rubricator.core.inference.views import SECOND, SECOND_FOLDER
from rubricator.core.project import Project
from rubricator.core.redaction.rare_words import rare_word_remover
from rubricator.core.scoring.project_encoder import follow_language_if_untrained
from rubricator.core.store.models import ModelInfo
from rubricator.core.store.rows import text_hash
from rubricator.core.training.job import BASE_FOLDER, MODEL_FOLDER, Example, Job
from rubricator.core.training.options import TrainOptions
from rubricator.core.training.retrain import activate_unless_worse, measured
from rubricator.core.training.second_encoder import fetch_second_for, second_for
from rubricator.core.training.snapshot import snapshot, with_corpus_vectors
from rubricator.core.training.staging import draft_folder
from rubricator.core.util.errors import Remedy, RubricatorError, explain_os_errors
from rubricator.core.util.files import new_folder, publish_folder
from rubricator.core.util.progress import Progress, Step, silent

RUN_COMMAND = "python -m rubricator.trainer.run"
_ORIGIN = "origin.json"
_GLOVE = "vectors.txt"
_WITNESSES = 50


@dataclass(frozen=True)
class _JobOrigin:
    entry_id: int  # that of the newest answer that the job holds
    encoder: str
    witnesses: list[tuple[int, int]]  # some documents' ids and hashes, since two projects can share their labels
    encoder_revision: str | None = None
    erasures: int = 0  # the project's, by then
    second_revision: str | None = None

    @classmethod
    def load(cls, folder: Path) -> "_JobOrigin":
        try:
            fields = json.loads((folder / _ORIGIN).read_bytes())
            witnesses = [(int(each), int(hashed)) for each, hashed in fields["witnesses"]]
            revision, second = fields.get("encoder_revision"), fields.get("second_revision")
            revision, erasures = revision and str(revision), int(fields.get("erasures", 0))
            return cls(
                int(fields["entry_id"]), str(fields["encoder"]), witnesses, revision, erasures, second and str(second)
            )
        except (OSError, ValueError, KeyError, TypeError, OverflowError, RecursionError) as error:
            raise RubricatorError(
                f"{folder} is not a training job. Save one from a project first.", remedy=Remedy.SAVE_JOB
            ) from error

    def is_in(self, project: Project) -> bool:
        """Some of the documents may have been deleted since."""
        hashes = dict(self.witnesses)
        found = project.documents.many(list(hashes))
        return bool(found or not hashes) and all(text_hash(each.text) == hashes[each.id] for each in found)


def save_job(
    project: Project, target: Path, options: TrainOptions, progress: Progress = silent, *, exact_texts: bool = False
) -> int:
    """With its encoder or word vectors, so that it runs offline. Returns how many examples it holds.

    Without `exact_texts`, its texts lack the words that only one or two documents hold.
    """
    if options.encoder and options.recipe == "quick":
        raise RubricatorError(
            "A quick job uses the project's encoder. Name no other encoder, or choose another recipe.",
            remedy=Remedy.CHOOSE_RECIPE,
        )
    if not options.encoder and options.recipe != "paper":
        follow_language_if_untrained(project, progress)
    progress(Step("Reading documents"))
    erasures, entry_id, job = project.erasures, project.documents.last_answer_id(), snapshot(project, options)
    with explain_os_errors(f"write {target}"), new_folder(target) as draft:
        if files := options.recipe != "paper" and fetch_encoder(job.encoder, progress):
            copy_encoder(files, draft / OWN_ENCODER, progress)
        if share_about_tone(project.tree()):
            fetch_second_for(job, progress)
        if second := second_for(job):
            copy_encoder(second, draft / OWN_ENCODER / SECOND_FOLDER, progress)
        if options.recipe == "deep" or options.transformer_layers:
            weights = fetch_weights(weights_reference(job.encoder), progress)
            for name in WEIGHT_FILES:
                if name != TOKENIZER or options.transformer_layers:  # the int8 graph is known by the tokenizer there
                    copy_file(weights / name, draft / OWN_ENCODER / name, progress)
        if options.glove:
            with explain_os_errors(f"copy {options.glove}"):
                copy_file(Path(options.glove), draft / _GLOVE, progress)
        if job.base:
            copy_file(Path(job.base.folder) / GRAPH_NAME, draft / BASE_FOLDER / GRAPH_NAME, progress)
            job.base.record().save(draft / BASE_FOLDER)
        job = with_corpus_vectors(project, job, progress, encode=True)
        progress(Step("Writing the job"))
        options = replace(options, encoder=None, glove=options.glove and _GLOVE)
        inherited = job.base.record() if job.base else TrainingRecord()
        inherited.followed_by([each.text for each in job.examples]).save(draft)
        saved = job if exact_texts else _without_rare_words(project, job, inherited, progress)
        replace(saved.with_base_in(BASE_FOLDER), options=options, encoder=OWN_ENCODER, cache_folder="").save(draft)
        spread = job.examples[:: len(job.examples) // _WITNESSES + 1]
        origin = _JobOrigin(
            entry_id,
            public_name(unpinned(job.encoder)[0]),
            [(each.document_id, text_hash(each.text)) for each in spread],
            files.revision if files else None,
            erasures,
            second.revision if second else None,
        )
        (draft / _ORIGIN).write_text(json.dumps(asdict(origin)), encoding="utf-8")
    project.note_written(target, WrittenKind.JOB)
    return len(job.examples)


def _without_rare_words(project: Project, job: Job, inherited: TrainingRecord, progress: Progress) -> Job:
    remove = rare_word_remover(project, [each.text for each in job.examples], progress)

    # A context is no part of the texts in which words are counted. One that enough documents share stays whole.
    holders = Counter(job.corpus_contexts) | Counter(each.context for each in job.examples)

    def cleared_context(context: str) -> str:
        return remove(context) if context and holders[context] < FEWEST_HOLDERS else context

    def cleared(examples: list[Example]) -> list[Example]:
        return [
            replace(
                one,
                text=remove(one.text),
                context=cleared_context(one.context),
                is_inherited=inherited.matches(one.text),
            )
            for one in examples
        ]

    return replace(
        job,
        examples=cleared(job.examples),
        seeds=cleared(job.seeds),
        corpus=list(map(remove, job.corpus)),
        corpus_contexts=list(map(cleared_context, job.corpus_contexts)),
    )


def bring_back(project: Project, job_folder: Path, progress: Progress = silent, *, force: bool = False) -> ModelInfo:
    """As after any training, it becomes the active model unless it is clearly worse."""
    origin, made, before = _JobOrigin.load(job_folder), job_folder / MODEL_FOLDER, project.models.active()
    if not is_model(made):
        raise RubricatorError(f"{job_folder} has not been trained yet. Run `{RUN_COMMAND}` on it.")
    manifest, tree = Manifest.load(made), project.tree()
    same_labels = [tree[label.id].uid == label.uid for label in manifest.labels if label.id in tree]
    if not (same_labels and all(same_labels) and origin.is_in(project)):
        whose = "project or question" if project.questions.are_several() else "project"
        raise RubricatorError(f"{job_folder} is a job from another {whose} than {project.title}.")
    if origin.erasures != project.erasures:
        raise RubricatorError(
            f"Documents were erased after {job_folder} was saved, and its model may have learned from them. "
            "Delete that job, and save a new one.",
            remedy=Remedy.SAVE_JOB,
        )
    if not re.fullmatch(r"[0-9a-f-]{1,40}", str(manifest.id)):  # it becomes a folder's name
        raise damaged(made, MANIFEST_NAME)
    if known := next((model for model in project.models.all() if model.id == manifest.id), None):
        raise RubricatorError(f"{project.name} has that model already, as model {known.number}.")
    own = replace(manifest, encoder=origin.encoder if manifest.own_encoder else project.encoder)
    own = own if own.own_encoder else replace(own, encoder_revision=origin.encoder_revision)
    own = replace(
        own,
        views=[replace(each, revision=origin.second_revision) if each.kind == SECOND else each for each in own.views],
    )
    with explain_os_errors(f"save a model in {project.models_folder}"), draft_folder(project.models_folder) as draft:
        copy_model(made, manifest, copy := draft / MODEL_FOLDER, progress)
        if record := TrainingRecord.load(job_folder):  # of the texts as the project has them
            record.save(copy)
        own.sealed(copy).save(copy)
        try_out(copy, made, project.encoder, progress)
        if HeldOutScores.load(copy) is None:
            raise damaged(made, HELD_OUT_NAME)
        publish_folder(copy, project.models_folder / own.id)
    return activate_unless_worse(
        project, measured(project, project.models.adopt(own, origin.entry_id)), before, force=force
    )

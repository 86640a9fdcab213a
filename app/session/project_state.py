"""What the window knows of the open project. The write queue owns the one current value."""

from dataclasses import dataclass, replace

from rubricator.core.domain.change_set import ChangeSet
from rubricator.core.domain.labels import LabelTree
from rubricator.core.domain.questions import Question
from rubricator.core.project import Project
from rubricator.core.store.changes import MACHINE_RUNS
from rubricator.core.store.counters import Counts
from rubricator.core.store.journal import Entry
from rubricator.core.store.models import ModelInfo
from rubricator.core.training.base_model import inherited
from rubricator.core.training.policy import USUALLY_EVERY

_EVERYTHING = ChangeSet(questions=True, labels=True, models=True, settings=True)
_SETTINGS = ("is_blind", "retrain_every", "has_sentiment")


@dataclass(frozen=True)
class ProjectState:
    tree: LabelTree
    questions: tuple[Question, ...] = ()
    text_columns: frozenset[str] = frozenset()  # that its questions read, if it has several
    model: ModelInfo | None = None  # the active one
    is_blind: bool = False
    has_sentiment: bool = False
    context_columns: tuple[str, ...] = ()
    inherited_examples: int = 0  # those of the model's that it learned in other projects
    retrain_every: int = USUALLY_EVERY
    counts: Counts = Counts()  # noqa: RUF009 (it is frozen)
    new_reviews: int = 0  # that the model has not learned from
    model_learned_undone_answers: bool = False
    labelled_in: int = 0  # the journal's entry in which a model last gave labels
    hand_out_records: int = 0
    undo: Entry | None = None
    redo: Entry | None = None

    @classmethod
    def of(cls, project: Project) -> "ProjectState":
        return cls(LabelTree()).after(project, _EVERYTHING)

    def after(self, project: Project, changes: ChangeSet) -> "ProjectState":
        """The tree, the model and the settings are read again only if they changed, so none changes unannounced."""
        state, changes = self, _EVERYTHING if changes.outside else changes
        if changes.questions:
            asked = project.questions.all()
            read = (name for each in asked if len(asked) > 1 for name in project.questions.columns_of(each))
            state = replace(state, questions=tuple(asked), text_columns=frozenset(read))
        if changes.labels:
            state = replace(state, tree=project.tree())
        if changes.settings:
            every = project.setting("retrain_every")
            state = replace(state, is_blind=project.is_blind, retrain_every=USUALLY_EVERY if every is None else every)
            state = replace(state, hand_out_records=project.handed_out.record_count())
            state = replace(state, context_columns=tuple(project.context_columns), has_sentiment=project.has_sentiment)
        model, counts = project.models.active() if changes.models else self.model, project.documents.counts()
        newer = project.documents.reviewed_since(model.entry_id if model else 0)
        if model != self.model:
            state = replace(state, inherited_examples=inherited(project, model).examples if model else 0)
        own = model.examples - state.inherited_examples if model else 0
        taken_back = own - (counts.reviewed - newer) if model and model.entry_id else 0
        return replace(
            state,
            model=model,
            counts=counts,
            labelled_in=max(map(int, project.setting(MACHINE_RUNS) or ()), default=0),
            new_reviews=max(newer, taken_back),
            model_learned_undone_answers=model is not None and project.models.learned_undone_answers(model),
            undo=project.journal.next_undo(),
            redo=project.journal.next_redo(),
        )

    def changes_since(self, earlier: "ProjectState") -> ChangeSet:
        """For another program's edits, which report nothing to this one."""
        edited = (self.undo, self.redo, self.hand_out_records) != (earlier.undo, earlier.redo, earlier.hand_out_records)
        context = self.context_columns != earlier.context_columns
        return ChangeSet(
            questions=self.questions != earlier.questions,
            labels=self.tree is not earlier.tree,
            many_documents=edited or context or self.counts.documents < earlier.counts.documents,
            added_documents=self.counts.documents > earlier.counts.documents,
            models=True,  # a pin would not show here
            context=context,
            settings=context or any(getattr(self, name) != getattr(earlier, name) for name in _SETTINGS),
        )

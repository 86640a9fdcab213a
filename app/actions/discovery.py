"""The commands of the Discover page."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtWidgets import QWidget

from rubricator.app.actions.project_manager import ProjectManager
from rubricator.app.actions.spec import DELETE_KEYS, ActionSpec, on_session, with_window
from rubricator.app.dialogs.line import LineDialog
from rubricator.app.dialogs.messages import ask
from rubricator.app.dialogs.picker import Picker, pick_among, pick_label
from rubricator.app.session.navigation import Page
from rubricator.app.session.session import Session
from rubricator.app.widgets.choices import Choice
from rubricator.core.discovery.topic_draft import Scope, Topic, TopicDraft, documents_in
from rubricator.core.domain.filters import Filter
from rubricator.core.review.batches import BatchSource
from rubricator.core.util.errors import RubricatorError

_PAGES = (Page.DISCOVER,)


def _on_draft(run: Callable[[QWidget, Session, TopicDraft], object]) -> Callable[[ProjectManager], object]:
    return with_window(lambda window, s: s.discovery.draft and run(window, s, s.discovery.draft))


def _topic(session: Session) -> Topic | None:
    discovery = session.discovery
    return discovery.selection if isinstance(discovery.selection, Topic) and discovery.selected_topics else None


def _name(session: Session) -> str:
    selection = session.discovery.selection
    return selection.name if isinstance(selection, Topic) else selection or ""


def _is_editable(session: Session) -> bool:
    """A topic that has become a label is edited on the Labels page."""
    topics = session.discovery.selected_topics
    return bool(topics) and session.discovery.unmade(topics) == topics


def _is_one_editable(session: Session) -> bool:
    return bool(_topic(session)) and _is_editable(session)


def _can_find(session: Session) -> bool:
    return bool(session.state.counts.documents) and not session.is_blind


def _rename(window: QWidget, session: Session, draft: TopicDraft) -> None:
    topic, old = _topic(session), _name(session)

    def save(name: str) -> None:
        edited = draft.renamed(topic, name) if topic else draft.group_renamed(old, name)
        session.discovery.edit(f"Rename {old} to {name}", edited, topic or name)

    title = f"Rename the {'topic' if topic else 'group'}"
    LineDialog(window, title, "Rename", old, "This will be the name of its label.", save).open()


def _regroup(window: QWidget, session: Session, draft: TopicDraft) -> None:
    topics, name = session.discovery.selected_topics, _name(session)

    def search(typed: str) -> list[Choice]:
        written = typed.strip()
        found = [Choice(each, each) for each in draft.groups if written.casefold() in each.casefold()]
        if written.casefold() in map(str.casefold, draft.groups):
            return found
        return [*found, Choice(written, f"Create “{written}”", "a new group") if written else Choice("", "No group")]

    def move(group: str) -> None:
        try:
            session.discovery.edit(
                f"Move {name} to {group or 'the top level'}", draft.regrouped(topics, group), topics[0]
            )
        except RubricatorError as error:
            session.failed.emit(error)

    Picker(window, f"Move {name} to the group", search, move).show()


def _merge(window: QWidget, session: Session, draft: TopicDraft) -> None:
    def merge(topic: Topic, into: Topic) -> None:
        edited = draft.merged(topic, into)
        merged = next(each for each in edited.topics if each not in draft.topics)
        session.discovery.edit(f"Merge {topic.name} into {into.name}", edited, merged)

    if topic := _topic(session):
        others = sorted(
            (each for each in session.discovery.unmade() if each != topic), key=lambda each: each.group != topic.group
        )
        choices = [Choice(each, each.name, each.group, f"{draft.size([each]):,}") for each in others]
        pick_among(window, f"Merge {topic.name} into", choices, partial(merge, topic))


def _dismiss(_window: QWidget, session: Session, draft: TopicDraft) -> None:
    session.discovery.edit(f"Dismiss {_name(session)}", draft.replacing(session.discovery.selected_topics, []))


def _browse(session: Session) -> None:
    ids = documents_in(session.discovery.selected_topics)
    session.browse(Filter(only=ids, caption=f"Topic: {_name(session)}"))


def make_labels(
    window: QWidget, session: Session, topics: Sequence[Topic], then: Callable[[list[int]], object] = lambda _: None
) -> None:
    """A label that gains sub-labels changes its meaning, so that is never done silently."""
    draft, tree = session.discovery.draft, session.tree
    parents = (tree.find(draft.path(each, tree)[:-1]) for each in topics if draft and each.group)
    make = partial(session.discovery.make_labels, topics, then)
    if taken := next((each for each in parents if each and tree.is_leaf(each.id)), None):
        question = (
            f"There is already a label {tree.path(taken.id)}. Put the topics of the group with that name under it?"
        )
        ask(window, f"{question}\n\nTo keep them apart, cancel and rename the group.", {"&Put them under it": make})
    else:
        make()


def _confirm(window: QWidget, session: Session) -> None:
    def review(topic: Topic, label_id: int) -> None:
        session.review_in_batches(BatchSource(label_id, topic.document_ids, f"the topic {topic.name}"))

    if not (topic := _topic(session)):
        return
    if label_id := session.discovery.label_of(topic):
        review(topic, label_id)
    else:
        make_labels(window, session, [topic], lambda made: review(topic, made[0]))


def _choose_label(window: QWidget, session: Session) -> None:
    pick_label(window, "Find topics inside", session.tree, lambda each: session.discover(Scope(under=each)))


def _stepping(name: str, text: str, keys: tuple[str, ...], step: int) -> ActionSpec:
    return ActionSpec(
        name,
        text,
        keys,
        on_session(lambda s: s.discovery.find(s.discovery.scope, s.discovery.next_count(step))),
        lambda s: s.discovery.next_count(step),
        pages=_PAGES,
    )


# fmt: off
ACTIONS = (
    ActionSpec("topics_of_all", "Find topics in all documents", (), on_session(lambda s: s.discover(Scope())),
            _can_find, "discover"),
    ActionSpec("topics_unplaced", "Find topics in the documents that no label fits", (),
            on_session(lambda s: s.discover(Scope(unplaced=True))), lambda s: _can_find(s) and s.tree,
            keywords="new subjects, unplaced, outliers"),
    ActionSpec("topics_inside", "Find topics inside a label…", (), with_window(_choose_label),
            lambda s: _can_find(s) and s.tree),
    ActionSpec("topics_again", "Find the topics again", (),
            on_session(lambda s: s.discovery.find(s.discovery.scope, s.discovery.count)),
            lambda s: _can_find(s) and not s.discovery.is_busy, pages=_PAGES),
    _stepping("topics_coarser", "Fewer, coarser topics", ("-",), -1),
    _stepping("topics_finer", "More, finer topics", ("+", "="), 1),
    ActionSpec("topic_rename", "Rename the topic…", ("F2",), _on_draft(_rename), _is_editable, "edit", _PAGES,
            starts_group=True),
    ActionSpec("topic_move", "Move the topic to a group…", ("F3",), _on_draft(_regroup), _is_editable, "move", _PAGES),
    ActionSpec("topic_merge", "Merge the topic into another…", ("F4",), _on_draft(_merge),
            lambda s: _is_one_editable(s) and len(s.discovery.unmade()) > 1, "merge", _PAGES),
    ActionSpec("topic_split", "Split the topic in two", ("F5",),
            on_session(lambda s: s.discovery.split(s.discovery.selected_topics[0])), _is_one_editable, "split", _PAGES),
    ActionSpec("topic_dismiss", "Dismiss the topic", DELETE_KEYS, _on_draft(_dismiss), _is_editable, "delete", _PAGES),
    ActionSpec("topic_browse", "Browse the topic's documents", ("Ctrl+B",), on_session(_browse),
            lambda s: s.discovery.selected_topics, "browse", _PAGES, starts_group=True),
    ActionSpec("topic_confirm", "Make it a label and review it", ("Ctrl+U",), with_window(_confirm), _topic, "batch",
            _PAGES),
    ActionSpec("topic_label", "Make the topic a label", ("Return", "Enter"),
            with_window(lambda window, s: make_labels(window, s, s.discovery.unmade(s.discovery.selected_topics))),
            lambda s: s.discovery.unmade(s.discovery.selected_topics), "labels", _PAGES, local=True),
    ActionSpec("topics_labels", "Make all topics into labels", ("Ctrl+Return", "Ctrl+Enter"),
            with_window(lambda window, s: make_labels(window, s, s.discovery.unmade())),
            lambda s: s.discovery.unmade(),
            pages=_PAGES),
    ActionSpec("topics_review", "Review the new labels in batches", (),
            on_session(lambda s: s.review_in_batches(BatchSource(s.discovery.scope.under))), lambda s: s.tree,
            pages=_PAGES),
)
# fmt: on

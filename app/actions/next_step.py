"""The command that takes the job's next step, whichever that is."""

from rubricator.app.actions import discovery, finishing, preparing, sentiment
from rubricator.app.actions.project_manager import ProjectManager
from rubricator.app.actions.spec import ActionSpec
from rubricator.app.session.navigation import Page
from rubricator.app.session.next_step import FIRST_SPOT_CHECK, StepKind
from rubricator.app.session.session import Session
from rubricator.core.review.queues import Queue, QueueKind

_ANSWERING = (StepKind.FIRST_ANSWERS, StepKind.MORE_ANSWERS)


def is_guided(session: Session) -> bool:
    """A share, blind coding and a search for all of one label are other jobs, with ends of their own."""
    is_other_job = session.is_blind or session.share_of or session.queue.spec.kind == QueueKind.LABEL
    return not (is_other_job or session.imports.is_running)


def caption(session: Session) -> str:
    """Of the step's button. It is empty where the person is doing the step already."""
    step, page, queue = session.guide.step, session.navigation.page, session.queue
    if step.kind is StepKind.LABELS and page is Page.DISCOVER:
        return "Make all topics into labels" * bool(session.discovery.unmade())
    if step.kind is StepKind.NAMES and page is Page.LABELS:
        return "The names are ready"
    is_under_way = {
        **dict.fromkeys(_ANSWERING, page is Page.BATCH or (page is Page.REVIEW and not queue.is_finished)),
        StepKind.RANDOM_ANSWERS: page is Page.REVIEW and queue.spec.kind == QueueKind.RANDOM,
        StepKind.SPOT_CHECK: page is Page.BATCH
        and session.batches.source.is_spot_check
        and bool(session.batches.sheet),
    }
    return "" if is_under_way.get(step.kind) else step.action


def _take(manager: ProjectManager) -> None:
    if not (session := manager.session):
        return
    window, check, question = manager.window, session.finish.check, session.guide.open_question
    match session.guide.step.kind:
        case StepKind.IMPORT | StepKind.DONE:
            manager.import_export.choose_files(session)
        case StepKind.NON_ANSWERS:
            preparing.choose_non_answers(window, session)
        case StepKind.LABELS if session.navigation.page is Page.DISCOVER:
            discovery.make_labels(window, session, session.discovery.unmade())
        case StepKind.LABELS:
            session.navigation.show(Page.DISCOVER)
        case StepKind.FIRST_ANSWERS | StepKind.MORE_ANSWERS if session.queue.is_finished:
            session.work_through(Queue())
        case StepKind.FIRST_ANSWERS | StepKind.MORE_ANSWERS:
            session.navigation.show(Page.REVIEW)
        case StepKind.RANDOM_ANSWERS:
            finishing.review_at_random(session)
        case StepKind.LABEL_THE_REST:
            session.navigation.show(Page.FINISH)
            finishing.label_best_guesses(window, session, only_unlabelled=True)
        case StepKind.SPOT_CHECK if check and check.is_under_way:
            finishing.review_spot_check(session)
        case StepKind.SPOT_CHECK:
            finishing.draw_spot_check(session, FIRST_SPOT_CHECK)
        case StepKind.SENTIMENT_CHECK:
            sentiment.check_at_random(manager)
        case StepKind.NAMES if session.navigation.page is Page.LABELS:
            session.guide.passed(StepKind.NAMES)
        case StepKind.NAMES:
            session.navigation.show(Page.LABELS)
        case StepKind.QUESTION if question:
            session.question_wanted.emit(question.id)
        case StepKind.RESULTS:
            session.navigation.show(Page.RESULTS)
        case StepKind.REPORT:
            manager.import_export.choose_report(session)
        case StepKind.EXPORT:
            manager.import_export.choose_export(session)


# fmt: off
ACTIONS = (
    ActionSpec("next_step", "Take the next step", ("F12",), _take, lambda s: is_guided(s) and caption(s),
            keywords="what now, guide, wizard", starts_group=True),
    ActionSpec("show_next_step", "Show the next step", (), lambda manager: manager.preferences.toggle_next_step(),
            checked=lambda manager: manager.preferences.shows_next_step),
)
# fmt: on

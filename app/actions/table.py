"""The one table of commands. Menus, keys, buttons, the palette and the shortcut sheet all come from it."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from rubricator.app.actions import (
    batch,
    bulk,
    delivery,
    discovery,
    erasure,
    finishing,
    maintenance,
    next_step,
    preparing,
    questions,
    sentiment,
    team,
    tree,
)
from rubricator.app.actions.import_export import ImportExport
from rubricator.app.actions.project_manager import ProjectManager
from rubricator.app.actions.spec import DELETE_KEYS, ActionSpec, on_session, with_window
from rubricator.app.dialogs.files import LABEL_FILES, choose_file
from rubricator.app.dialogs.line import LineDialog
from rubricator.app.dialogs.picker import pick_label
from rubricator.app.session.discovery_controller import TopicEdit
from rubricator.app.session.navigation import BLIND_INSIGHT, MODEL_PAGES, Page
from rubricator.app.session.session import Session
from rubricator.app.settings.preferences import THEMES
from rubricator.app.widgets.common import one_line
from rubricator.app.wording.phrases import INSIGHT_VIEWS, QUEUE_NAMES
from rubricator.core.domain.documents import MAX_NOTE_LENGTH
from rubricator.core.domain.filters import Filter
from rubricator.core.review.batches import BatchSource
from rubricator.core.review.queues import Queue, QueueKind
from rubricator.core.store.journal import Entry
from rubricator.core.training.policy import RETRAIN_EVERY

_REVIEW, _BROWSE, _WITH_TREE = (Page.REVIEW,), (Page.BROWSE,), (Page.REVIEW, Page.LABELS)
_INSIGHT_KEYWORDS = {
    "document": "explanation, attribution, attention, heat map, influential examples, error analysis",
    "words": "keywords, important words, shortcuts, spurious correlation",
    "quality": "accuracy, F1, cross-validation, confusion matrix",
    "versions": "model versions, roll back, compare models",
    "map": "embedding plot",
    "mistakes": "label errors, cross-validation",
    "search": "screening, systematic review, stopping rule, recall, PRISMA",
    "agreement": "inter-annotator agreement, kappa, alpha",
}


def _on_label(run: Callable[[QWidget, Session, int], object]) -> Callable[[ProjectManager], object]:
    return with_window(lambda window, s: s.label_in_view and run(window, s, s.label_in_view))


def _moving(run: Callable[[ImportExport, Session], object]) -> Callable[[ProjectManager], object]:
    return lambda manager: manager.session and run(manager.import_export, manager.session)


def _import_labels(manager: ProjectManager) -> None:
    if session := manager.session:
        choose_file(manager.window, "Import labels", LABEL_FILES, partial(manager.import_export.import_labels, session))


def _always(session: Session) -> bool:
    return True


def _sighted(session: Session) -> bool:
    return not session.is_blind


def _has_document(session: Session) -> bool:
    return session.review.document is not None


def _has_label(session: Session) -> bool:
    return session.label_in_view is not None


def _has_rows(session: Session) -> bool:
    return bool(session.browser.selected_count) and not session.browser.is_searching


def _is_idle(session: Session) -> bool:
    return not (session.training.is_training or session.encoder.is_loading)


def _naming_label(text: str) -> Callable[[Session], str]:
    def naming(session: Session) -> str:
        label_id = session.label_in_view
        return text.format(one_line(session.tree[label_id].name, 40)) if label_id else ""

    return naming


def _naming_edit(verb: str, entry: Entry | TopicEdit | None) -> str:
    return f"{verb}: {one_line(entry.description, 60)}" if entry else ""


def _tick_listed(place: int, session: Session) -> None:
    answer = session.review.answer
    if place < len(answer.rivals):
        session.review.settle(place)
    else:
        for label_id in answer.shortlist[place - len(answer.rivals) :][:1]:
            session.review.toggle(label_id)


def _flag(session: Session) -> None:
    if document := session.review.document:
        session.review.mark(document.id, flagged=not document.flagged)


def _write_note(window: QWidget, session: Session) -> None:
    if document := session.review.document:
        hint = "Browse can search notes, and exports carry them. The model ignores them."
        dialog = LineDialog(
            window, "Note", "Save", document.note, hint, lambda note: session.review.mark(document.id, note=note)
        )
        dialog.field.setMaxLength(max(MAX_NOTE_LENGTH, len(document.note)))
        dialog.open()


def _choose_queue(kind: QueueKind, window: QWidget, session: Session) -> None:
    if kind is QueueKind.LABEL:
        pick_label(window, "Find all of", session.tree, lambda each: session.work_through(Queue(kind, each)))
    else:
        session.work_through(Queue(kind))


def _review_candidates(session: Session) -> None:
    session.work_through(Queue(QueueKind.LIST, session.candidates.label_id, ids=tuple(session.candidates.document_ids)))
    session.candidates.dismiss()


def _queue_the_rows(session: Session) -> None:
    browser = session.browser
    some = not browser.is_searching and 1 < browser.selected_count < len(browser.ids)
    session.work_through(
        Queue(QueueKind.LIST, ids=tuple(browser.selected_ids()))
        if some
        else Queue(QueueKind.FILTER, filter=browser.filter)
    )


def _more_like_this(session: Session) -> None:
    on_screen = [session.review.document.id] if session.review.document else []
    for document_id in (session.browser.selected_ids() if session.navigation.page is Page.BROWSE else on_screen)[:1]:
        session.browse(Filter(like=document_id))


def _page(page: Page, text: str, key: str, keywords: str = "") -> ActionSpec:
    return ActionSpec(
        f"page_{page}",
        text,
        (key,),
        on_session(lambda s: s.navigation.show(page)),
        _sighted if page in MODEL_PAGES else _always,
        icon="accept" if page is Page.FINISH else page,
        checked=lambda manager: bool(manager.session and manager.session.navigation.page is page),
        keywords=keywords,
    )


def _insight(name: str, title: str) -> ActionSpec:
    keys, icon = (("F7",), "insight") if name == "document" else ((), "")
    text = {"document": "Why did it say that?", "search": "Have I found them all?"}.get(name, title)
    return ActionSpec(
        f"insight_{name}",
        text,
        keys,
        on_session(Session.explain if name == "document" else lambda s: s.navigation.show_insight(name)),
        _always if name == BLIND_INSIGHT else _sighted,
        icon,
        submenu="Insight",
        keywords=_INSIGHT_KEYWORDS[name],
    )


def _queue(kind: QueueKind) -> ActionSpec:
    return ActionSpec(
        f"queue_{kind}",
        QUEUE_NAMES[kind] + ("…" if kind is QueueKind.LABEL else ""),
        (),
        with_window(partial(_choose_queue, kind)),
        lambda s: s.state.counts.documents and not (s.is_blind and Queue(kind).shows_model),
        checked=lambda manager: bool(manager.session and manager.session.queue.spec.kind == kind),
        submenu="Queue",
        starts_group=kind is QueueKind.MIXED,
        keywords="active learning, uncertainty sampling" if kind is QueueKind.MIXED else "",
    )


def _retrain_after(count: int) -> ActionSpec:
    return ActionSpec(
        f"retrain_after_{count}",
        f"After {count} corrections" if count else "Only after an undo",
        (),
        on_session(lambda s: s.training.retrain_after(count)),
        _always,
        checked=lambda manager: bool(manager.session and manager.session.state.retrain_every == count),
        submenu="Retrain automatically",
    )


def _theme(name: str) -> ActionSpec:
    return ActionSpec(
        f"theme_{name}",
        "As the system" if name == "system" else name.capitalize(),
        (),
        lambda manager: manager.preferences.choose_theme(name),
        checked=lambda manager: manager.preferences.theme == name,
        submenu="Theme",
    )


# fmt: off
MENUS: dict[str, tuple[ActionSpec, ...]] = {
    "&File": (
        ActionSpec("new", "New project…", ("Ctrl+N",), ProjectManager.new_project),
        ActionSpec("open", "Open project…", ("Ctrl+O",), ProjectManager.choose_project),
        *delivery.FILE_ACTIONS,
        ActionSpec("demo", "Open the demo", (), ProjectManager.open_demo),
        ActionSpec("demo_without_labels", "Open the demo without labels", (),
                partial(ProjectManager.open_demo, with_labels=False)),
        ActionSpec("import", "Import documents…", ("Ctrl+I",), _moving(ImportExport.choose_files), _always,
                "import", starts_group=True),
        ActionSpec("import_folder", "Import a folder…", ("Ctrl+Shift+I",), _moving(ImportExport.choose_folder),
                _always),
        ActionSpec("paste", "Import pasted text…", ("Ctrl+V",), _moving(ImportExport.paste), _always),
        ActionSpec("import_again", "Import the last file another way…", (), _moving(ImportExport.import_again),
                lambda s: s.imports.arrival and s.imports.arrival.notes),
        ActionSpec("export", "Export…", ("Ctrl+E",), _moving(ImportExport.choose_export),
                lambda s: s.state.counts.documents, "export"),
        ActionSpec("report", "Save a report…", (), _moving(ImportExport.choose_report), _sighted, "export",
                keywords="Word, docx, HTML, findings"),
        ActionSpec("import_labels", "Import labels…", (), _import_labels, _always, "import", keywords="taxonomy"),
        ActionSpec("export_labels", "Export labels…", (), with_window(tree.export_labels), lambda s: s.tree, "export"),
        ActionSpec("check", "Check the project", (), with_window(maintenance.check), _always, starts_group=True),
        ActionSpec("restore", "Restore a backup…", (), ProjectManager.choose_backup, _always, "history"),
        ActionSpec("cache", "Size of the cache…", (), with_window(maintenance.choose_cache_size), _always),
        erasure.FILE_ACTION,
        ActionSpec("close", "Close project", ("Ctrl+W",), ProjectManager.close_project, _always, starts_group=True),
        ActionSpec("quit", "Quit", ("Ctrl+Q",), lambda manager: manager.window.close()),
    ),
    "&Edit": (
        ActionSpec("undo", "Undo", ("Ctrl+Z",), on_session(lambda s: s.history.undo()),
                lambda s: s.state.undo or s.writes.unfinished or s.history.topic_edit(undo=True),
                "undo", text_now=lambda s: _naming_edit("Undo", s.history.topic_edit(undo=True) or s.state.undo)),
        ActionSpec("redo", "Redo", ("Ctrl+Shift+Z", "Ctrl+Y"), on_session(lambda s: s.history.redo()),
                lambda s: s.state.redo or s.history.topic_edit(undo=False),
                "redo", text_now=lambda s: _naming_edit("Redo", s.history.topic_edit(undo=False) or s.state.redo)),
        ActionSpec("history", "History", ("Ctrl+Shift+H",), on_session(lambda s: s.navigation.toggle_history()),
                _always,
                "history", checked=lambda m: bool(m.session and m.session.navigation.history_is_open)),
        *preparing.ACTIONS,
    ),
    "&View": (
        _page(Page.DISCOVER, "Discover", "Ctrl+5", "topic modelling, clustering, find labels"),
        _page(Page.REVIEW, "Review", "Ctrl+1", "annotate, text classification"),
        _page(Page.FINISH, "Finish", "Ctrl+8", "auto-labelling, precision, cross-validation"),
        _page(Page.RESULTS, "Results", "Ctrl+7", "counts, prevalence, trends, crosstab, drivers, co-occurrence"),
        _page(Page.BATCH, "Batch review", "Ctrl+6", "bulk labelling"),
        _page(Page.BROWSE, "Browse", "Ctrl+2"),
        _page(Page.LABELS, "Labels", "Ctrl+3", "hierarchical taxonomy, classes"),
        _page(Page.INSIGHT, "Insight", "Ctrl+4"),
        *(_insight(name, title) for views in INSIGHT_VIEWS.values() for name, title in views.items()),
        *next_step.ACTIONS,
        ActionSpec("attention", "Shade by attention", ("Shift+F7",), on_session(lambda s: s.shading.toggle_attention()),
                _sighted, checked=lambda m: bool(m.session and m.session.shading.shows_attention),
                keywords="where the model looked, highlights, contributions"),
        ActionSpec("guideline", "Guideline", ("Ctrl+G",), on_session(lambda s: s.navigation.toggle_guideline()),
                _always, checked=lambda m: bool(m.session and m.session.navigation.guideline_is_open),
                keywords="codebook, annotation guidelines, examples"),
        ActionSpec("zoom_in", "Larger text", ("Ctrl++", "Ctrl+="), lambda d: d.preferences.zoom(1), starts_group=True),
        ActionSpec("zoom_out", "Smaller text", ("Ctrl+-",), lambda d: d.preferences.zoom(-1)),
        ActionSpec("zoom_reset", "Usual text size", ("Ctrl+0",), lambda d: d.preferences.zoom(0)),
        *map(_theme, THEMES),
    ),
    "&Document": (
        ActionSpec("confirm", "Confirm and go on", ("Return", "Enter", "Shift+Return", "Shift+Enter"),
                on_session(lambda s: s.review.confirm()), lambda s: s.review.can_confirm, "accept", _REVIEW,
                moves_on=True),
        ActionSpec("confirm_alone", "Confirm it without its copies", ("Alt+Return", "Alt+Enter"),
                on_session(lambda s: s.review.confirm(alone=True)),
                lambda s: s.review.can_confirm and s.review.has_copies, pages=_REVIEW, keywords="duplicates, repeats"),
        ActionSpec("skip", "Skip", ("Right", "Alt+Right"), on_session(lambda s: s.review.skip()), _has_document,
                "skip", _REVIEW, moves_on=True),
        ActionSpec("back", "Back", ("Left", "Alt+Left"), on_session(lambda s: s.review.back()),
                lambda s: s.queue.neighbour(-1), "back", _REVIEW),
        ActionSpec("find_label", "Find or create a label", ("/", "Ctrl+L"),
                on_session(lambda s: s.navigation.search_on(Page.REVIEW)), _always, "search", _REVIEW,
                starts_group=True),
        ActionSpec("toggle", "Tick the selected label", ("Space",), _on_label(lambda _, s, id_: s.review.toggle(id_)),
                lambda s: _has_document(s) and _has_label(s), pages=_REVIEW),
        *(ActionSpec(f"tick_{n}", f"Number {n}", (str(n),), on_session(partial(_tick_listed, n - 1)), _has_document,
                  pages=_REVIEW, submenu="Tick a likely label", number=n) for n in range(1, 10)),
        *sentiment.DOCUMENT_ACTIONS,
        ActionSpec("evidence", "Mark the selected words as evidence", ("+", "="),
                on_session(lambda s: s.words.mark(is_evidence=True)), lambda s: s.words.can_mark, pages=_REVIEW,
                starts_group=True, keywords="teach with keywords, rationale, feature feedback"),
        ActionSpec("no_evidence", "Mark the selected words as no evidence", ("-",),
                on_session(lambda s: s.words.mark(is_evidence=False)), lambda s: s.words.can_mark, pages=_REVIEW,
                keywords="teach with keywords, ignore a word, stop word"),
        ActionSpec("flag", "Flag", ("Ctrl+D",), on_session(_flag), _has_document, "flag", _REVIEW, starts_group=True,
                checked=lambda d: bool(d.session and (shown := d.session.review.document) and shown.flagged)),
        ActionSpec("note", "Write a note…", ("Ctrl+J",), with_window(_write_note), _has_document, "note", _REVIEW),
        ActionSpec("like", "More like this", ("Ctrl+Shift+F",), on_session(_more_like_this),
                lambda s: _sighted(s) and (_has_rows(s) if s.navigation.page is Page.BROWSE else _has_document(s)),
                "like", (Page.REVIEW, Page.BROWSE), keywords="similar documents, by embedding"),
        *(_queue(kind) for kind in QueueKind if kind is not QueueKind.FILTER and not Queue(kind).is_detour),
    ),
    "&Questions": questions.ACTIONS,
    "&Labels": (
        ActionSpec("new_label", "New label…", ("Ctrl+Shift+N",), with_window(tree.new_label), _always, "add"),
        ActionSpec("edit_label", "Rename or describe the label…", ("F2",), _on_label(tree.edit_label), _has_label,
                "edit", (*_WITH_TREE, Page.BATCH), _naming_label("Rename or describe “{}”…"),
                keywords="guideline, evidence words"),
        ActionSpec("move_label", "Move the label under another…", ("F3",), _on_label(tree.choose_parent), _has_label,
                "move", _WITH_TREE, _naming_label("Move “{}” under another label…"), keywords="hierarchical taxonomy"),
        ActionSpec("merge_label", "Merge the label into another…", ("F4",), _on_label(tree.merge_label),
                lambda s: _has_label(s) and len(s.tree) > 1, "merge", _WITH_TREE,
                _naming_label("Merge “{}” into another label…")),
        ActionSpec("split_label", "Split the label into sub-labels…", ("F5",), _on_label(tree.split_label), _has_label,
                "split", _WITH_TREE, _naming_label("Split “{}” into sub-labels…")),
        ActionSpec("remove_label", "Remove the label…", DELETE_KEYS, _on_label(tree.remove_label), _has_label,
                "delete", _WITH_TREE, _naming_label("Remove “{}”…")),
        ActionSpec("browse_label", "Browse the label's documents", ("Ctrl+B",),
                _on_label(lambda _, s, id_: s.browse(Filter(label=id_))), _has_label,
                "browse", _WITH_TREE, starts_group=True),
        ActionSpec("batch_label", "Review the label in batches", ("Ctrl+U",),
                _on_label(lambda _, s, id_: s.review_in_batches(BatchSource(id_))),
                lambda s: _has_label(s) and _sighted(s), "batch", _WITH_TREE),
        ActionSpec("seek_label", "Find reviewed documents that may need the label", (),
                _on_label(lambda _, s, id_: s.candidates.look_for(id_, say_if_none=True)),
                lambda s: _has_label(s) and s.model and _sighted(s), pages=_WITH_TREE),
        ActionSpec("review_candidates", "Review the documents that may need a label", ("F6",),
                on_session(_review_candidates),
                lambda s: s.candidates.label_id),
        ActionSpec("dismiss_candidates", "Skip the documents that may need a label", ("Shift+F6",),
                on_session(lambda s: s.candidates.dismiss()), lambda s: s.candidates.label_id),
    ),
    "&Browse": (
        ActionSpec("search", "Search", ("Ctrl+F",), on_session(lambda s: s.navigation.search_on(Page.BROWSE)), _always,
                "search"),
        ActionSpec("filter_column", "Filter by a column…", ("Ctrl+Shift+C",), with_window(bulk.filter_by_column),
                lambda s: s.browser.columns, "add", _BROWSE, keywords="date range, number range, metadata"),
        ActionSpec("clear_filter", "Clear the filters", ("Esc",), on_session(lambda s: s.browser.use(Filter())),
                lambda s: s.browser.filter.narrows, pages=_BROWSE),
        ActionSpec("sort", "Sort by…", ("Ctrl+T",), with_window(bulk.choose_order), _always, pages=_BROWSE),
        ActionSpec("select_all", "Select all that match", ("Ctrl+A",), on_session(lambda s: s.browser.select_all()),
                lambda s: s.browser.ids or s.browser.is_searching, pages=_BROWSE),
        ActionSpec("open_row", "Open the document", ("Return", "Enter"),
                on_session(lambda s: s.open_document(s.browser.selected_ids()[0])), _has_rows, "review", _BROWSE,
                local=True),
        ActionSpec("queue_rows", "Review these", ("Ctrl+U",), on_session(_queue_the_rows),
                lambda s: s.browser.ids or s.browser.is_searching,
                "queue", _BROWSE),
        ActionSpec("bulk_add", "Add a label…", ("Ctrl+L",), with_window(bulk.add_label),
                _has_rows, "add", _BROWSE, starts_group=True),
        ActionSpec("bulk_remove", "Take a label off…", ("Ctrl+Shift+L",), with_window(bulk.remove_label),
                lambda s: _has_rows(s) and s.tree, "minus", _BROWSE),
        ActionSpec("bulk_accept", "Accept the suggestions", ("Ctrl+Return", "Ctrl+Enter"),
                with_window(bulk.accept_suggestions), lambda s: _has_rows(s) and _sighted(s), "accept", _BROWSE),
        ActionSpec("bulk_export", "Export the selected…", ("Ctrl+Shift+E",),
                _moving(partial(ImportExport.choose_export, selected=True)), _has_rows, "export", _BROWSE),
        ActionSpec("bulk_delete", "Delete the documents…", DELETE_KEYS, with_window(bulk.delete_documents), _has_rows,
                "delete", _BROWSE, local=True),
        ActionSpec("bulk_erase", "Erase the selected for good…", (), erasure.erase_selected, _has_rows, pages=_BROWSE,
                keywords=erasure.KEYWORDS),
    ),
    "D&iscover": discovery.ACTIONS,
    "B&atch": batch.ACTIONS,
    "&Model": (
        ActionSpec("retrain", "Retrain", ("Ctrl+R",), on_session(lambda s: s.training.train()),
                lambda s: s.training.can_train,
                "retrain", keywords="zero-shot, few-shot, train a text classification model"),
        ActionSpec("fine_tune", "Retrain with the deep recipe", (), on_session(lambda s: s.training.train("deep")),
                lambda s: s.training.can_train, keywords="fine-tuning the encoder"),
        ActionSpec("cancel", "Cancel training", (), on_session(lambda s: s.training.cancel()),
                lambda s: s.training.is_training),
        *map(_retrain_after, RETRAIN_EVERY),
        ActionSpec("pause", "Pause scoring in the background", (),
                on_session(lambda s: s.scoring.pause(not s.scoring.is_paused)), _always,
                checked=lambda manager: bool(manager.session and manager.session.scoring.is_paused)),
        *finishing.ACTIONS,
        *sentiment.MODEL_ACTIONS,
        ActionSpec("encoder", "Choose the encoder…", (), ProjectManager.choose_encoder, _is_idle, starts_group=True,
                keywords="embedding model, language"),
        ActionSpec("encoder_folder", "Use a local encoder…", (), ProjectManager.choose_encoder_folder, _is_idle),
        *delivery.MODEL_ACTIONS,
    ),
    "&Team": (
        ActionSpec("hand_out", "Hand out shares…", (), with_window(team.hand_out), lambda s: s.state.counts.documents,
                "export"),
        ActionSpec("merge", "Merge returned shares…", (), with_window(team.choose_files_to_merge), _always, "merge"),
        ActionSpec("merge_project", "Merge another project…", (), with_window(team.choose_project_to_merge), _always),
        ActionSpec("take_back", "Take back documents…", (), with_window(team.take_back),
                lambda s: s.state.hand_out_records, keywords="handed out, shares"),
        ActionSpec("agreement", "See the agreement", (), on_session(lambda s: s.navigation.show_insight("agreement")),
                _always,
                "insight", keywords="inter-annotator agreement"),
        ActionSpec("settle", "Settle disagreements", (),
                   on_session(lambda s: s.work_through(Queue(QueueKind.DISPUTES))),
                lambda s: s.state.counts.reviewed, "queue", keywords="adjudication"),
        ActionSpec("join", "Open a share…", (), ProjectManager.choose_share, starts_group=True),
        ActionSpec("hand_back", "Hand back your answers…", (), with_window(team.hand_back),
                lambda s: s.state.counts.documents, "export"),
        ActionSpec("name", "Your name…", (), with_window(team.choose_name), _always, "edit", starts_group=True),
        ActionSpec("blind", "Blind mode", (), on_session(lambda s: s.set_blind(not s.is_blind)), _always,
                checked=lambda manager: bool(manager.session and manager.session.is_blind)),
    ),
}
# fmt: on

"""What the window and the commands say of an import."""

from rubricator.app.wording.phrases import count_of
from rubricator.app.wording.questions import import_outcome
from rubricator.core.domain.labels import format_path
from rubricator.core.formats.headings import listed
from rubricator.core.formats.source import Source
from rubricator.core.store.import_report import FileKind, FileOutcome, ImportReport
from rubricator.core.store.imports import Import
from rubricator.core.util.errors import Remedy, remedy_of

_MOST_FILES = 10


def columns_taken(source: Source) -> list[str]:
    """Which sheet and columns are read. Of several tables that are read alike, the first stands for all."""
    sentences: dict[object, str] = {}
    for reader in source.first_readers:
        table, columns = reader.table, reader.columns
        kind = "list" if table.header_row is None else "sheet"
        sheet = f"the {kind} {listed(table.sheets[:1])} of " if table.sheets else ""
        labels = [table.added_columns.get(name, name) for name in columns.labels]
        of_labels = "any screening decisions come" if table.added_columns.keys() & columns.labels else "the labels come"
        further = reader.choice.question_columns
        roles = {
            "the text comes": columns.text,
            "other questions' answers come": further,
            of_labels: labels,
            "the id comes": [columns.id or ""],
        }
        if columns.text and not table.has_sure_ids:
            *first, last = [
                f"{role} from {listed(names, among=table.columns)}" for role, names in roles.items() if any(names)
            ]
            none = "" if labels or reader.assigned else " No labels are read."
            said = f"In {sheet}{reader.name}, {', '.join(first)}{', and ' * bool(first)}{last}.{none}"
            sentences.setdefault((columns, sheet), said)
    return list(sentences.values())


def read_alike(source: Source, earlier: Import) -> str:
    return f"{source.name} has the headings of {earlier.name}, so it is read the same way."


def notes_when_read_alike(source: Source, earlier: Import) -> list[str]:
    """The person has already seen the guesses at the sheet and the columns, and the second note names what is taken."""
    settled = (Remedy.NAME_SHEET, Remedy.NAME_TEXT_COLUMN, Remedy.NAME_ID_COLUMN)
    guesses = (note for note in source.guesses if remedy_of(note) not in settled)
    return [read_alike(source, earlier), *columns_taken(source), *guesses]


def import_summary(report: ImportReport) -> str:
    parts = [f"Added {count_of(report.added, 'document')}{' to the first question' * bool(report.questions)}"]
    if report.new_labels:
        parts[0] += f"{',' * bool(report.questions)} and {count_of(report.new_labels, 'label')}"
    if report.blank:
        parts.append(f"{count_of(report.blank, 'row')} with no text kept")
    if report.joined:
        parts.append(f"{count_of(report.joined, 'row')} joined to an earlier row of the same document")
    if report.updated:
        parts.append(f"{report.updated:,} updated")
    if report.unchanged:
        parts.append(f"{report.unchanged:,} already here")
    if report.erased:
        parts.append(f"{count_of(report.erased, 'erased row')} left out")
    if report.rejected:
        parts.append(f"{count_of(len(report.rejected), 'row')} rejected")
    if report.conflicts:
        parts.append(f"{len(report.conflicts):,} in conflict with earlier decisions")
    return " ".join(filter(None, ["; ".join(parts) + ".", *map(import_outcome, report.questions.values())]))


def import_notes(report: ImportReport) -> list[str]:
    """What each file was taken to be. A project's first file needs no word."""
    compared = [each for each in report.files if each.was_compared]
    notes: list[str] = [_decision(each) for each in compared[:_MOST_FILES]]
    if len(compared) > _MOST_FILES:
        new = sum(each.kind is FileKind.NEW for each in compared[_MOST_FILES:])
        notes.append(f"Of the {len(compared) - _MOST_FILES:,} further tables, {new:,} hold only new rows.")
    for name in dict.fromkeys(report.later_labels.values()):
        paths = listed([format_path(path) for path, first in report.later_labels.items() if first == name])
        notes.append(f"No file before {name} uses {paths}, so that is taken as unknown in the earlier files.")
    if report.copies:
        verb = "repeats an answered text, and takes" if report.copies == 1 else "repeat an answered text, and take"
        where = " of the first question" * bool(report.questions)
        notes.append(f"{count_of(report.copies, 'new document')}{where} {verb} its answer.")
    if report.blank_with_labels:
        notes.append(f"Labels with no text are not counted. They stand in {count_of(report.blank_with_labels, 'row')}.")
    return notes + report.notes


def _decision(file: FileOutcome) -> str:
    earlier, known = listed([*dict.fromkeys(file.earlier_names)]), count_of(file.known, "row")
    new = count_of(file.new, "new row") if file.new else "no row"
    said = {
        FileKind.NEW: [f"{file.name} is taken as {new}."],
        FileKind.SAME: [f"{file.name} is the same again: the project has its {known} from {earlier}."],
        FileKind.CUMULATIVE: [f"{file.name} is a cumulative export: it repeats {known} of {earlier}, and adds {new}."],
        FileKind.CORRECTED: [
            f"{file.name} is a corrected copy: it repeats {known} of {earlier}, changes {file.changed:,} of them, "
            f"and adds {new}."
        ],
    }[file.kind]
    corrected, replaced = count_of(file.corrected_texts, "document"), count_of(file.replaced_texts, "row")
    further = {
        f"It corrects the text of {corrected}, whose labels stay.": file.corrected_texts,
        f"It replaces the text of {replaced}, whose earlier labels go.": file.replaced_texts,
        f"The project keeps {count_of(file.left_out, 'earlier row')} that the file lacks.": file.left_out,
        f"The project already had the text of {count_of(file.copied_texts, 'new row')}.": file.copied_texts,
    }
    said += [sentence for sentence, count in further.items() if count]
    return " ".join(said)

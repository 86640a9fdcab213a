"""Core's messages end with the next step. The window adds its control for that step, and the command line its flag."""

from typing import NamedTuple

from rubricator.core.util.errors import Message, Remedy, remedy_of


class _Where(NamedTuple):
    window: str
    terminal: str


_RETRAIN_MENU = "the arrow beside Retrain"
_WHERE = {
    Remedy.NAME_FORMAT: _Where("“Read as”", "--format"),
    Remedy.NAME_SHEET: _Where("“Sheet”", "--sheet"),
    Remedy.NAME_ENCODING: _Where("“Encoding”", "--encoding"),
    Remedy.NAME_HEADER_ROW: _Where("“Header row”", "--header-row"),
    Remedy.NAME_TEXT_COLUMN: _Where("“Use as”", "--text"),
    Remedy.SEPARATE_QUESTIONS: _Where("“Use as”", "--separate"),
    Remedy.NAME_OR_SEPARATE: _Where("“Use as”", "--text, or --separate"),
    Remedy.NAME_LABEL_COLUMN: _Where("“Use as”", "--label"),
    Remedy.NAME_ID_COLUMN: _Where("“Use as”", "--id"),
    Remedy.READ_NO_LABELS: _Where("“Use as”", '--label ""'),
    Remedy.READ_AS_LINES: _Where("“Read as”", "--format lines"),
    Remedy.NAME_LABEL_LAYOUT: _Where("“Label columns hold”", "--label-layout"),
    Remedy.NAME_LABEL_SEPARATOR: _Where("“Labels split at”", "--label-separator"),
    Remedy.SAY_NEW_OR_UPDATE: _Where("“Its rows are”", "--as new or --as update"),
    Remedy.NAME_DAY_ORDER: _Where("the buttons above the table", "--day-first, --month-first or --year-first"),
    Remedy.IMPORT: _Where("File ▸ Import documents", "`rubricator import`"),
    Remedy.NAME_IMPORT: _Where("“From”", "--import"),
    Remedy.TRAIN: _Where("Model ▸ Retrain", "`rubricator train`"),
    Remedy.LABEL_THE_REST: _Where("Model ▸ Label the rest", "`rubricator autolabel`"),
    Remedy.CHOOSE_RECIPE: _Where(_RETRAIN_MENU, "--recipe"),
    Remedy.CHOOSE_DEVICE: _Where(_RETRAIN_MENU, "--device cpu"),
    Remedy.CHECK_COMPUTER: _Where("Help ▸ Check this computer", "`rubricator doctor`"),
    Remedy.CHOOSE_ENCODER: _Where("Model ▸ Choose the encoder", "--encoder"),
    Remedy.SAVE_JOB: _Where("Model ▸ Save a training job", "`rubricator train --save-job`"),
    Remedy.EXPORT_MODEL: _Where("Model ▸ Export the model", "`rubricator export-model`"),
    Remedy.RESTORE_BACKUP: _Where("File ▸ Restore a backup", "`rubricator backups PROJECT` lists them"),
}


def for_window(problem: object) -> str:
    """Takes an error, a note or a row's problem."""
    return _pointing(problem, _WHERE[remedy].window) if (remedy := remedy_of(problem)) else str(problem)


def for_terminal(problem: object) -> str:
    return _pointing(problem, _WHERE[remedy].terminal) if (remedy := remedy_of(problem)) else str(problem)


def gpu_fallback(reason: str) -> Message:
    return Message(f"{reason} Rubricator can tell you what the GPU needs.", Remedy.CHECK_COMPUTER)


def _pointing(problem: object, where: str) -> str:
    said = str(problem)
    return f"{said[:-1]} ({where})." if said.endswith(".") else f"{said} ({where})"

"""What one project's documents and columns tell about the names and ids in it."""

from collections.abc import Callable, Sequence
from functools import cache

from rubricator.core.privacy.columns import heads_names, heads_personal_data
from rubricator.core.privacy.details import DetailKind, find_details
from rubricator.core.privacy.lexicon import WORD, Lexicon
from rubricator.core.privacy.masker import Masker
from rubricator.core.privacy.person_names import NameFinder, name_parts
from rubricator.core.privacy.pseudonyms import pseudonym
from rubricator.core.project import Project
from rubricator.core.store.maintenance import update_cell_values
from rubricator.core.store.salt import ensure_salt
from rubricator.core.util.progress import Progress, Step, silent

_SAMPLE = (5000, 2000)  # texts, and characters of each
_LONGEST_NAME = 5  # words
_MOSTLY = 0.6


def masker_for(project: Project, progress: Progress = silent) -> Masker:
    update_cell_values(project.database, progress)
    progress(Step("Looking for names"))
    lexicon = Lexicon(project.documents.sample_texts(*_SAMPLE))
    finder, known = NameFinder(lexicon), set[str]()
    columns = _name_columns(project, finder)
    for name in columns:
        progress(Step("Looking for names"))
        known |= name_parts(set(project.arrays.column(name).values))
    return Masker(NameFinder(lexicon, known), columns)


def _name_columns(project: Project, finder: NameFinder) -> list[str]:
    """A row that is blank for this question has its names in another question's documents, or in none."""
    holders = {name: each for each in (*project.each_question(), project) for name in each.documents.indexed_columns()}
    own = project.questions.current().columns or {name for each in project.questions.first_columns() for name in each}
    headings = (name for each in project.questions.layouts() for name in each.kept_headings)
    return [
        name
        for name in dict.fromkeys([*holders, *headings])
        if name not in own or holders.get(name) is project
        if heads_names(name) or (name in holders and _are_names(holders[name].arrays.some_values(name), finder))
    ]


def _are_names(values: Sequence[str], finder: NameFinder) -> bool:
    """Whatever their heading. Half the words of a name, or more, are on the lists."""

    def is_name(value: str) -> bool:
        words = WORD.findall(value)
        is_plain = 0 < len(words) <= _LONGEST_NAME and not any(map(str.isdigit, value)) and "@" not in value
        return is_plain and 2 * sum(len(word) > 2 and finder.is_listed(word) for word in words) >= len(words)

    distinct = set(values)
    return len(distinct) > 2 and sum(map(is_name, distinct)) >= _MOSTLY * len(distinct)


def id_masker(project: Project) -> Callable[[str], str]:
    """It gives a pseudonym for an id that identifies a person, such as an e-mail address, and any other as it is."""
    id_columns = (each.layout.columns.id for each in project.imports.all() if each.layout)
    are_personal = any(heads_personal_data(name) for name in id_columns if name)

    @cache
    def salt() -> str:
        with project.database.write() as connection:
            return ensure_salt(connection)

    def mask(external_id: str) -> str:
        may_be_detail = "@" in external_id or external_id.startswith("+")
        is_detail = may_be_detail and any(
            each.kind in (DetailKind.EMAIL, DetailKind.PHONE) for each in find_details(external_id)
        )
        return pseudonym(salt(), external_id) if are_personal or is_detail else external_id

    return mask

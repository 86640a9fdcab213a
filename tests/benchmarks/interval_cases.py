"""The situations in which `intervals.py` judges the app's figures. A new feature adds its own to `CASES`.

A case works on an empty project, and yields a name and the label whose share it planted whenever it is to be judged.
"""

import tempfile
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

from data_sets import SOURCES, load, shrunk
from simulated_person import Person

from rubricator.core.estimation.autolabel import best_guesses
from rubricator.core.review.batches import BatchSource
from rubricator.core.training.retrain import retrain

BEFORE, RISE = 0.10, 0.12  # the planted label's share
ANSWERS, MONTH = 200, 400
NEW_SUBJECTS = 0.3  # of February
FEEDBACK = ("nhs-themes", "restaurants", "airline-sentiment")
JANUARY, FEBRUARY = ({"day": f"2026-0{month}-15"} for month in (1, 2))


class Draw:
    """Hands out a data set's training rows, each once."""

    def __init__(self, data_set, seed, shrunk):
        self.left, self.seed, self.shrunk = data_set.draw(len(data_set.pool), seed), seed, shrunk
        self.sources = data_set.sources
        self.counts = Counter(label for each in self.left for label in each.yes)
        self.commonest = [label for label, _ in self.counts.most_common()]

    def rows(self, count, month, where=lambda _: True, source=None):
        left = [each for each in self.left if source in (None, self.sources.get(id(each)))]
        taken = [each for each in left if where(each.yes)][: self.shrunk(count)]
        gone = set(map(id, taken))
        self.left = [each for each in self.left if id(each) not in gone]
        return [(each.text, each.yes, month) for each in taken]

    def mixed(self, count, month, share, where, chance):
        """With that share of rows for which `where` holds."""
        inside = round(share * count)
        rows = self.rows(inside, month, where) + self.rows(count - inside, month, lambda yes: not where(yes))
        return chance.sample(rows, len(rows))

    def label_to_plant(self):
        """The draws take turns among the labels that have enough rows, apart from the commonest."""
        enough = [each for each in self.commonest[1:6] if self.counts[each] >= 170] or self.commonest[1:2]
        return enough[self.seed % len(enough)]


def _answer(person, draw, count=ANSWERS):
    for _ in range(2):
        person.answer(draw.shrunk(count // 2))


def _finish(person):
    best_guesses(person.project, person.trainer).apply(person.project)


def _months(person, draw, rise, january):
    """With no rise, the months differ by chance."""
    label, chance = draw.label_to_plant(), person.chance
    shares = [BEFORE, BEFORE + rise]
    if not rise:
        shares = [sum(chance.random() < BEFORE for _ in range(size)) / size for size in (january, MONTH)]
    return label, *(
        draw.mixed(size, month, share, lambda yes: label in yes, chance)
        for size, month, share in zip((january, MONTH), (JANUARY, FEBRUARY), shares, strict=True)
    )


def trend(layout, rise):
    def case(person, draw):
        label, january, february = _months(person, draw, rise, MONTH + ANSWERS * (layout == "next month"))
        if layout == "one file":
            person.bring_in(january + february)
        else:
            person.bring_in(january, "january", answered=layout == "labelled month")
        if layout != "labelled month":
            _answer(person, draw)
        if layout != "one file":
            person.bring_in(february, "february")
        _finish(person)
        yield f"{'a rise' if rise else 'no change'}: {layout}", label if rise else None

    return case


def later_label(how):
    """January is answered without some labels, or with each pair of them as one. February has them all."""

    def case(person, draw):
        project, common = person.project, draw.commonest
        later, tree = common[1::2][:4] if len(common) > 8 else common[-2:], project.tree()
        pairs = list(zip(later[::2], later[1::2], strict=True))
        then = {second: first for first, second in pairs} if how == "split" else dict.fromkeys(later)
        for label in then:
            project.labels.remove(label)
        january, february = draw.rows(MONTH, JANUARY), draw.rows(MONTH, FEBRUARY)

        def renamed(rows, names):
            return [(text, {names.get(each, each) for each in yes} - {None}, month) for text, yes, month in rows]

        person.bring_in(renamed(january, then), "january", answered=True)
        now = {each: project.add_label(tree.path(each)).id for each in later if how == "added"}
        for pair in pairs if how == "split" else ():
            project.labels.change(pair[0], name=" and ".join(tree[each].name for each in pair).replace("/", " "))
            parts = project.labels.split(pair[0], [tree[each].name.replace("/", " ") for each in pair])
            now |= dict(zip(pair, parts, strict=True))
        person.truth = {number: frozenset(yes) for number, (_, yes, _) in enumerate(renamed(january, now), 1)}
        person.bring_in(renamed(february, now), "february", answered=True)
        retrain(project, person.trainer)
        yield f"a label {how}", None

    return case


def merged(person, draw):
    person.bring_in(draw.rows(MONTH + ANSWERS, JANUARY) + draw.rows(MONTH, FEBRUARY))
    _answer(person, draw)
    _finish(person)
    kept, gone = draw.commonest[1:3]
    person.project.labels.merge(gone, kept)
    person.truth = {each: frozenset(kept if one == gone else one for one in yes) for each, yes in person.truth.items()}
    yield "labels merged", None


def batches(person, draw):
    project, leaves = person.project, len(draw.commonest)
    person.bring_in(draw.rows(1000, JANUARY) + draw.rows(1000, FEBRUARY))
    retrain(project, person.trainer)
    person.confirm_batches(4, BatchSource(draw.label_to_plant()))
    retrain(project, person.trainer)
    yield "one label's batches", None
    person.confirm_batches(4 + leaves // 3)
    retrain(project, person.trainer)
    yield "batches alone", None


def new_subjects(person, draw):
    new = set(draw.commonest[1 + draw.seed % 3 :: 4])
    for label in new:
        person.project.labels.remove(label)
    person.bring_in(draw.rows(2 * MONTH + ANSWERS, JANUARY, new.isdisjoint), "january")
    _answer(person, draw, 2 * ANSWERS)
    february = draw.mixed(2 * MONTH, FEBRUARY, NEW_SUBJECTS, new.issuperset, person.chance)
    person.bring_in([(text, set(yes) - new, month) for text, yes, month in february], "february")
    _finish(person)
    yield "new subjects", None
    person.answer(draw.shrunk(30), "unfamiliar")
    _finish(person)
    yield "new subjects, after 30 random answers", None


def two_sources(is_one_file):
    """The months come from two NHS trusts or two airlines, so their wording differs as well as their shares."""

    def case(person, draw):
        first, second = person.chance.sample([each for each, _ in Counter(draw.sources.values()).most_common(3)], 2)
        january, february = draw.rows(MONTH + ANSWERS, JANUARY, source=first), draw.rows(MONTH, FEBRUARY, source=second)
        person.bring_in(january + february * is_one_file, "january")
        _answer(person, draw)
        if not is_one_file:
            person.bring_in(february, "february")
        _finish(person)
        yield "two sources in one file" if is_one_file else "another source", None
        if not is_one_file and person.answer(draw.shrunk(30), "unfamiliar"):
            _finish(person)
            yield "another source, after 30 random answers", None

    return case


def with_copies(rows, chance):
    """Each row twice, once as a forward."""
    again = [(f"{chance.choice(['Fwd:', 'RT', 'FYI', '@team'])} {text}", *rest) for text, *rest in rows]
    return chance.sample(rows + again, 2 * len(rows))


def copies(person, draw):
    answered = draw.rows(ANSWERS // 2, JANUARY) + draw.rows(ANSWERS // 2, FEBRUARY)
    person.bring_in(with_copies(answered, person.chance), "answered", answered=True)
    rest = draw.rows(MONTH, JANUARY) + draw.rows(MONTH, FEBRUARY)
    person.bring_in(rest + [(f"Fwd: {text}", *others) for text, *others in rest[::2]])
    retrain(person.project, person.trainer)
    yield "copies", None


CASES = {
    **{
        f"{name}-{layout.split()[0]}": (trend(layout, rise), FEEDBACK)
        for layout in ("one file", "next month", "labelled month")
        for name, rise in (("rise", RISE), ("steady", 0))
    },
    "added": (later_label("added"), ("nhs-themes", "restaurants", "trec")),
    "split": (later_label("split"), ("nhs-themes", "restaurants", "trec")),
    "merged": (merged, ("restaurants", "trec")),
    "batches": (batches, ("banking77", "nhs-themes")),
    "new-subjects": (new_subjects, ("banking77", "restaurants")),
    "two-sources": (two_sources(True), tuple(SOURCES)),
    "another-source": (two_sources(False), tuple(SOURCES)),
    "copies": (copies, ("banking77", "restaurants", "trec")),
}


@contextmanager
def person_and_draw(arguments, trainer, name, seed):
    """In a new project of that data set, which is deleted afterwards."""
    data_set = load(arguments.data, name)
    with (
        tempfile.TemporaryDirectory() as scratch,
        data_set.new_project(Path(scratch) / "project", arguments) as project,
    ):
        yield Person(project, trainer, seed), Draw(data_set, seed, lambda count: shrunk(count, arguments))

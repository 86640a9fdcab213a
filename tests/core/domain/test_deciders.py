"""Who decided each label of each document, through every kind of edit."""

import random
from collections import Counter

import pytest
from colleagues import later
from corpus import add, ids_of, messages, read_jsonl, write_jsonl
from survey_tables import read_table

from rubricator.core.domain.deciders import LabelSource
from rubricator.core.estimation.autolabel import best_guesses
from rubricator.core.estimation.finish_line import finish_line
from rubricator.core.formats.source import Source
from rubricator.core.io.exporting import export_file
from rubricator.core.io.importing import import_files
from rubricator.core.io.original_export import export_original
from rubricator.core.results.counts import count_results
from rubricator.core.results.summaries import describe_deciders, describe_finish_line
from rubricator.core.review.queues import Queue, QueueKind, plan_queue
from rubricator.core.review.spot_check import current_spot_check, start_spot_check
from rubricator.core.store.integrity import faults_in
from rubricator.core.team.merging import merge
from rubricator.core.util.errors import RubricatorError
from rubricator.core.util.progress import silent

NOBODY = ("nobody", None)
PEOPLE = ("reader", "bulk")


def lines_of(project, name="seen.jsonl", format_name=None):
    export_file(project, target := project.folder.with_name(f"{project.name} {name}"), format_name)
    return read_jsonl(target) if name.endswith(".jsonl") else target.read_text(encoding="utf-8")


def decisions(project):
    """By document and leaf, who decided it and how, as an export says."""
    tree, found = project.tree(), {}
    for line in lines_of(project):
        has_machine = line["machine_labels"] or line.get("machine_gave_no_label")
        for label in (each for each in tree if tree.is_leaf(each.id)):
            path = tree.path(label.id)
            if line["state"] == "reviewed" and path not in line.get("unknown_labels", ()):
                said = ("bulk" if path in line.get("decided_in_bulk", ()) else "reader", path in line["labels"])
                assert path not in line["machine_labels"]
            elif has_machine and path not in line.get("open_labels", ()):
                said = ("machine", path in line["machine_labels"])
            else:
                said = NOBODY
            found[line["id"], path] = said
    return found


class Job:
    """Random edits. Each returns the decisions that it may change, and who may then hold them."""

    def __init__(self, new_project, seed, single_label):
        self.new_project, self.chance, self.single_label = new_project, random.Random(seed), single_label
        self.project, self.colleague = new_project(single_label=single_label), None
        add(self.project, messages(8, labelled=False))
        self.names = iter(f"New {number}" for number in range(100))

    def leaf(self, project=None):
        tree = (project or self.project).tree()
        return self.chance.choice([each.id for each in tree if tree.is_leaf(each.id)])

    def labels(self, project=None):
        return frozenset(self.leaf(project) for _ in range(self.chance.randint(0, 1 if self.single_label else 2)))

    def some(self):
        return self.chance.sample(range(1, 9), self.chance.randint(1, 4))

    def cells(self, ids, label_ids=None):
        tree, names = self.project.tree(), self.project.documents.external_ids(ids).values()
        wanted = [each.id for each in tree] if label_ids is None or self.single_label else label_ids
        return {(name, tree.path(each)) for name in names for each in wanted}

    def answer(self):
        self.project.review(each := self.some()[0], self.labels())
        return self.cells([each]), {"reader"}

    def batch(self):
        label, other = self.leaf(), self.leaf()
        choices = [frozenset([label]), None, frozenset([other])]
        verdicts = {each: self.chance.choice(choices) for each in self.some()}
        unanswered = {each: said for each, said in verdicts.items() if not self.project.documents.get(each).labels}
        self.project.bulk.answer_batch(label, unanswered if self.single_label else verdicts)
        return self.cells(list(verdicts), [label, other]), {"reader"}

    def add_in_bulk(self):
        self.project.bulk.add_label(ids := self.some(), label := self.leaf())
        return self.cells(ids, [label]), {"bulk", *["reader"] * self.single_label}

    def label_the_rest(self):
        self.project.bulk.replace_machine_labels({each: self.labels() for each in self.some()}, "", keep_others=True)
        return set(), set()

    def add_label(self):
        self.project.add_label(self.chance.choice(["", "Billing/"]) + next(self.names))
        return set(), set()

    def split(self):
        self.project.labels.split(self.leaf(), [next(self.names), next(self.names)])
        return set(), set()

    def import_own_files(self):
        before = decisions(self.project)
        for write, ending in ((export_file, "csv"), (export_original, "xlsx")):
            write(self.project, target := self.project.folder.with_name(f"{self.chance.random()}.{ending}"))
            import_files(self.project, [Source(target)])
            assert decisions(self.project) == before
            tree = self.project.tree()
            fresh = self.new_project(single_label=self.single_label, labels={tree.names(each.id): "" for each in tree})
            import_files(fresh, [Source(target)])
            for key, said in decisions(fresh).items():
                if self.single_label and ending == "xlsx" and not said[1]:
                    continue  # one label is a no to the others
                if before[key][0] in PEOPLE and ending == "csv":
                    assert said == before[key]
                assert said[0] not in PEOPLE or (before[key][0] in PEOPLE and said[1] == before[key][1])
                assert said[0] != "reader" or before[key][0] == "reader"
        return set(), set()

    def merge_colleague(self):
        tree = self.project.tree()
        self.colleague = other = self.new_project(
            single_label=self.single_label, labels={tree.names(each.id): "" for each in tree}
        )
        other.sign_as(next(self.names))
        add(other, messages(8, labelled=False))
        ids = [each for each in self.some() if not self.project.documents.get(each).review]
        other.bulk.add_label(ids[:1], self.leaf(other))
        other.bulk.answer_batch(self.leaf(other), dict.fromkeys(ids[1:], None))
        theirs = {key: said for key, said in decisions(other).items() if said != NOBODY}
        merge(self.project, [other.folder])
        now = decisions(self.project)
        assert {key: now[key] for key in theirs} == theirs
        assert not merge(self.project, [other.folder]).changed
        return set(theirs), set(PEOPLE)


def test_no_label_changes_hands_and_no_unknown_becomes_a_no(new_project):
    edits = [Job.answer, Job.batch, Job.add_in_bulk, Job.label_the_rest] * 2
    edits += [Job.add_label, Job.split, Job.merge_colleague, "merge", "move"]
    for seed in range(6):
        job = Job(new_project, seed, single_label=seed % 3 == 2)
        project, history = job.project, {}
        for edit in [*job.chance.choices(edits, k=14), Job.import_own_files]:
            later()
            before = history[project.journal.next_undo().id] = decisions(project)
            if edit in ("merge", "move"):
                reshape_and_check(job, edit, before)
                continue
            touched, hands = edit(job)
            for key, said in decisions(project).items():
                was = before.get(key, NOBODY)
                if key in touched and said != was and said[0] in PEOPLE:
                    assert said[0] in hands, (seed, edit, key)
                elif key not in before and edit in (Job.split, Job.add_label):  # a no holds for what it is split into
                    parent = before.get((key[0], key[1].rpartition("/")[0]), NOBODY)
                    assert said == NOBODY or (said[1] is False and (parent[1] is False or job.single_label))
                elif key not in touched and (was[0] in PEOPLE or said[0] in PEOPLE):
                    assert said == was, (seed, edit, key)
                elif was == NOBODY and said[0] == "machine":
                    assert edit is Job.label_the_rest or job.single_label, (seed, edit, key)
        assert not faults_in(project.database, silent), seed
        while (entry := project.journal.next_undo()).id > min(history):
            project.journal.undo()
            if expected := history.get(project.journal.next_undo().id):
                assert decisions(project) == expected, entry
        assert not faults_in(project.database, silent)


def reshape_and_check(job, edit, before):
    project, one, other = job.project, job.leaf(), job.leaf()
    tree = project.tree()
    gone, replacement = tree.path(one), tree.path(other)
    try:
        (project.labels.merge if edit == "merge" else project.labels.move)(one, other)
    except RubricatorError:
        return
    for (name, path), said in decisions(project).items():
        old = gone if edit == "move" and path.startswith(f"{replacement}/") else path
        both = [
            before[name, each]
            for each in ({gone, replacement} if path == replacement else {old})
            if (name, each) in before
        ]
        if len(both) == 2 and said[0] in PEOPLE:
            assert (said in both and said[1]) or all(who in PEOPLE and not value for who, value in both)
        elif len(both) == 2:
            assert not any(who in PEOPLE and value for who, value in both)
            assert said != ("machine", False) or NOBODY not in both or job.single_label
        elif both and (both[0][0] in PEOPLE or said[0] in PEOPLE):
            assert said == both[0], (edit, name, path)


def test_a_refusal_that_is_merged_into_an_unknown_label_leaves_it_unknown_and_is_counted(project):
    add(project, messages(2, labelled=False))
    (refund,), (praise,), delay = (ids_of(project, each) for each in ("Billing/Refund", "Praise", "Shipping/Delay"))
    project.bulk.answer_batch(refund, {1: delay})
    assert project.labels.merge(refund, praise) == 1
    assert decisions(project)["m0-0", "Praise"] == NOBODY


@pytest.mark.parametrize("single_label", [False, True])
def test_labels_given_in_bulk_are_no_answers(new_project, single_label):
    project = new_project(single_label=single_label)
    add(project, messages(60, labelled=False))
    project.bulk.add_label(project.documents.ids(), *ids_of(project, "Praise"))
    counts = project.documents.counts()
    said = describe_finish_line(finish_line(project), counts, single_label=single_label)
    assert (counts.read, finish_line(project)) == (0, None)
    assert "in bulk to 60 documents" in said and "answered every" not in said
    project.review(1, ids_of(project, "Praise"))
    assert project.documents.counts().read == 1


@pytest.fixture
def begun(request, new_project):
    """Thirty answers; then one document confirmed in a batch, and one refused its true label."""
    project = new_project(single_label=getattr(request, "param", False))
    add(project, messages(30) + messages(20, seed=1, labelled=False))
    refund = ids_of(project, "Billing/Refund")
    project.bulk.answer_batch(*refund, {31: refund, 36: None})
    return project


@pytest.mark.parametrize("begun", [False, True], indirect=True)
def test_the_model_finishes_what_people_left_open_and_every_count_agrees(begun, trainer):
    before = decisions(begun)
    guesses = best_guesses(begun, trainer)
    guesses.apply(begun)
    after, counts = decisions(begun), begun.documents.counts()
    assert all(after[key] == said for key, said in before.items() if said != NOBODY)
    assert NOBODY not in after.values() and (guesses.remaining, counts.open) == (0, 0)
    assert begun.documents.get(36).machine_labels and after["m1-5", "Billing/Refund"] == ("reader", False)
    export_original(begun, table := begun.folder.with_name("table.csv"))
    header, *rows = read_table(table)
    sources = Counter(row[header.index("Label source")] for row in rows)
    assert sources == {name: count for name, count in begun.status()["sources"].items() if count}
    assert f"{sources['machine']} labelled by the model" in describe_deciders(counts)
    results, praise = count_results(begun), [each.name for each in begun.tree()].index("Praise")
    assert results.people[0, praise] + results.machine[0, praise] == sum("Praise" in row for row in rows)


def test_a_no_takes_only_that_machine_label_away(project):
    add(project, messages(2, labelled=False))
    (refund,), praise = ids_of(project, "Billing/Refund"), ids_of(project, "Praise")
    project.bulk.replace_machine_labels({1: {refund, *praise}, 2: {refund}}, "")
    project.bulk.answer_batch(refund, dict.fromkeys([1, 2], None))
    assert project.documents.get(1).machine_labels == praise
    counts = project.documents.counts()
    assert (counts.of(LabelSource.BOTH), counts.open, counts.no_label_fits) == (1, 1, 0)


def test_a_later_label_is_added_to_the_machine_labels_that_are_kept(begun, trainer):
    best_guesses(begun, trainer).apply(begun)
    kept = {each.id: each.machine_labels for each in begun.documents}
    begun.add_label("Other")
    assert begun.documents.counts().open == 50
    best_guesses(begun, trainer, only_unlabelled=True).apply(begun)
    assert begun.documents.counts().open == 0
    assert all(kept[each.id] <= each.machine_labels for each in begun.documents)


def test_queues_offer_the_documents_with_open_labels(begun):
    def offered(kind):
        return [pick.document_id for pick in plan_queue(begun, Queue(kind), 50).picks]

    assert offered(QueueKind.PARTIAL) == offered(QueueKind.MIXED)[-2:] == [31, 36]
    begun.review(31, frozenset())
    assert offered(QueueKind.PARTIAL) == [36]


def test_a_spot_check_judges_only_the_machines_part_of_a_document(project):
    add(project, messages(1, labelled=False))
    refund, praise = ids_of(project, "Billing/Refund"), ids_of(project, "Praise")
    project.bulk.answer_batch(*refund, {1: refund})
    project.bulk.replace_machine_labels({1: praise}, "")
    assert start_spot_check(project).drawn == {1: refund | praise}
    project.bulk.answer_spot_check({1: refund}, drawn_at_random=True)
    assert current_spot_check(project).figure.value == 0


def test_formats_that_cannot_say_unknown_have_no_decision_for_a_partly_reviewed_document(begun):
    assert [bool(line["label"]) for line in lines_of(begun, "d.jsonl", "doccano")][29:31] == [True, False]
    assert ["__label__" in line for line in lines_of(begun, "f.txt").splitlines()][29:31] == [True, False]
    assert lines_of(begun, "r.ris").count("Rubricator decision") == 30


def test_the_model_overrules_no_colleague_whose_answer_does_not_stand(new_team):
    team = new_team(documents=2)
    first, second = team.colleagues
    first.bulk.answer_batch(*ids_of(first, "Praise"), {1: ids_of(first, "Praise")})
    second.bulk.answer_batch(*ids_of(second, "Billing/Refund"), {1: None})
    second.review(2, frozenset())
    team.lead.bulk.answer_batch(*ids_of(team.lead, "Praise"), {2: None})
    team.merge()
    team.lead.bulk.replace_machine_labels(dict.fromkeys([1, 2], ids_of(team.lead, "Billing/Refund")), "")
    assert team.lead.documents.counts().machine_labelled == 0


def test_accepting_suggestions_in_bulk_decides_the_open_labels_and_no_others(begun, trainer):
    best_guesses(begun, trainer)
    praise = ids_of(begun, "Praise")
    begun.bulk.answer_batch(*praise, {32: praise})
    assert begun.bulk.accept_suggestions([1, 32]) == 1
    said = {path: each for (name, path), each in decisions(begun).items() if name == "m1-1"}
    assert (said["Praise"], said["Billing/Invoice"]) == (("reader", True), ("bulk", True))
    assert said["Shipping/Delay"] == ("bulk", False)


@pytest.mark.parametrize(("praised", "is_unknown"), [(10, True), (2, False)])
def test_a_label_that_only_a_later_file_uses_often_is_unknown_in_the_earlier(
    new_project, tmp_path, praised, is_unknown
):
    project, rows = new_project(labels=None), messages(100)
    others, praise = ([row for row in rows if (row["labels"] == ["Praise"]) is wanted] for wanted in (False, True))
    months = {"january": others[:40], "february": others[40:] + praise[:praised]}
    report = import_files(
        project, [Source(write_jsonl(tmp_path / f"{name}.jsonl", some)) for name, some in months.items()]
    )
    assert (decisions(project)["m0-0", "Praise"] == NOBODY) is is_unknown is bool(report.later_labels)

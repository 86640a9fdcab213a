"""What keeps a large project quick, judged by the work done and never by the clock."""

import random
from dataclasses import replace

import pytest
from corpus import add, ids_of, messages
from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import Engine, event

from rubricator.app.session.write_queue import ProjectState
from rubricator.core.domain.filters import Filter, Order, Show
from rubricator.core.project import Project
from rubricator.core.review.queues import Queue, QueueKind, plan_queue
from rubricator.core.scoring.scorer import score_backlog
from rubricator.core.store.maintenance import keep_up
from rubricator.core.training.retrain import retrain


@pytest.fixture(scope="module")
def varied(tmp_path_factory, encoder_folder, trainer):
    chance = random.Random(0)
    with Project.create(tmp_path_factory.mktemp("varied") / "project", encoder=str(encoder_folder)) as project:
        rows = messages(60) + messages(240, seed=1, labelled=False)
        add(project, [row | {"year": chance.choice([9, 10, "10 ", "Late", "later", ""])} for row in rows + rows[:9]])
        retrain(project, trainer)
        score_backlog(project, document_ids=range(1, 200))
        project.skip(70)
        project.mark(5, flagged=True)
        project.bulk.delete([2, 3, 100])
        keep_up(project.database)
        yield project


FILTERS = st.builds(
    Filter,
    search=st.sampled_from(["", "", "the", "refund", "the refund", "tax and zebra", '"the order"', "re is", "none"]),
    show=st.sampled_from([*[Show.ALL] * 12, *Show]),
    label=st.sampled_from([None, None, None, 1]),
    suggested=st.sampled_from([None, None, None, 2]),
    least_confidence=st.sampled_from([0.0, 0.0, 0.9]),
    column=st.sampled_from([None, "year"]),
    value=st.sampled_from(["", "10", "late", "ate"]),
    whole_value=st.booleans(),
    order=st.sampled_from(Order),
    order_column=st.just("year"),
    descending=st.booleans(),
)


@given(FILTERS)
def test_every_way_to_the_rows_gives_the_same_ones(varied, wanted):
    for each in (wanted, replace(Filter(), search=wanted.search, order=wanted.order, descending=wanted.descending)):
        whole = varied.documents.matching(each)
        with pytest.MonkeyPatch.context() as patch:  # so that 300 documents take the paths of a million
            for module in ("filtering", "ordering"):
                patch.setattr(f"rubricator.core.store.{module}.FEW", 30)
            patch.setattr("rubricator.core.store.filtering._TESTED", (10, 40))
            assert varied.documents.matching(each) == whole
            first = varied.documents.first_matching(each)
        assert first == whole[: len(first)]
        assert first or each.narrows


def test_opening_and_labelling_take_no_more_database_work_with_ten_times_the_documents(new_project, monkeypatch):
    monkeypatch.setattr("rubricator.core.store.sampling.FEW", 1000)  # below that, it reads every id
    monkeypatch.setattr("rubricator.core.review.queues.POOL", 50)

    def work_with(count):
        project, instructions = new_project(), []
        add(project, messages(count, labelled=False))

        def count_instructions(connection, _record):
            connection.set_progress_handler(lambda: instructions.append(10), 10)

        event.listen(Engine, "connect", count_instructions)
        try:
            with Project.open(project.folder) as opened:
                for document_id in range(1, 11):
                    opened.review(document_id, ids_of(opened, "Praise"), with_copies=True)
                    ProjectState.of(opened)
                    opened.copies.coverage(opened.documents.get(document_id + 1))
                assert plan_queue(opened, Queue(QueueKind.MIXED), 5, chance=random.Random(0)).picks
        finally:
            event.remove(Engine, "connect", count_instructions)
        return sum(instructions)

    assert 0 < work_with(20_000) < 1.5 * work_with(2000)

from dataclasses import replace

from rubricator.app.session.answer import Answer, Mark
from rubricator.core.domain.documents import Document
from rubricator.core.domain.labels import Label, LabelTree
from rubricator.core.domain.suggestion import Suggestion

BILLING, REFUND, INVOICE, PRAISE, GONE = 1, 2, 3, 4, 5
TREE = LabelTree(
    [Label(1, "", None, "Billing"), Label(2, "", 1, "Refund"), Label(3, "", 1, "Invoice"), Label(4, "", None, "Praise")]
)
SCORES = {BILLING: 0.9, REFUND: 0.8, INVOICE: 0.1, PRAISE: 0.2, GONE: 0.7}
ANSWER = Answer(TREE, Document(1, "1", "text"), Suggestion("model", SCORES, (REFUND, GONE)))


def test_suggestions_are_ticked_and_on_top_unless_their_label_is_gone():
    assert [ANSWER.mark(each) for each in (BILLING, REFUND, INVOICE)] == [Mark.IMPLIED, Mark.SUGGESTED, Mark.NONE]
    assert ANSWER.shortlist == [REFUND, PRAISE, INVOICE]


def test_ticking_adds_or_replaces_and_keeps_the_shortlist_still():
    ticked = ANSWER.toggled(INVOICE)
    assert (ticked.ticks, ticked.mark(INVOICE), ticked.shortlist) == (
        {REFUND, INVOICE},
        Mark.TICKED,
        ANSWER.shortlist,
    )
    assert replace(ANSWER, single_label=True).toggled(INVOICE).ticks == {INVOICE}
    assert ticked.toggled(BILLING).ticks == {BILLING}
    assert ANSWER.toggled(REFUND).ticks == set()

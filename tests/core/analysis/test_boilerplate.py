import pytest

from rubricator.core.analysis.boilerplate import repeated_passages

OWN = [
    "my parcel never came",
    "the box was badly torn",
    "you charged me twice over",
    "nobody answers your phone",
    "the app will not start",
]


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        ("{}\n\nKind regards,\nSam of Billing", "Kind regards,\nSam of Billing"),
        ("{} sent from my old phone", "sent from my old phone"),
        ("Ticket 1{n} was opened by the web form: {}", "Ticket 10 was opened by the web form"),
        ("{}. This line is in the middle. Item{letter} is late", "This line is in the middle"),
    ],
)
def test_a_signature_or_a_template_line_is_found_whole(template, expected):
    texts = {n: template.format(own, n=n, letter="abcde"[n]) for n, own in enumerate(OWN)}
    (found,) = repeated_passages(texts, 4)
    assert len(found) == len(OWN) and texts[0][slice(*found[0])] == expected


def test_a_stock_answer_is_no_passage_of_a_text():
    assert not repeated_passages(dict.fromkeys(range(9), "Nothing to add at all.") | dict(enumerate(OWN, 9)), 4)

"""The names, addresses and numbers here are made up."""

import pytest

from rubricator.core.privacy.columns import heads_contact_details, heads_names
from rubricator.core.privacy.lexicon import Lexicon
from rubricator.core.privacy.masker import Masker
from rubricator.core.privacy.person_names import NameFinder, name_parts

CORPUS = [f"{opening} on the ward brought the bill" for opening in ("a nurse", "my son", "the staff", "a porter")]


@pytest.fixture(scope="module")
def masker():
    return Masker(NameFinder(Lexicon(CORPUS), name_parts(["Will Vorlakin", "王小明"])), ["Name"])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("write to j.o'neil+x@mail.example.org.", "write to [e-mail]."),
        ("or jo (at) example (dot) org today", "or [e-mail] today"),
        ("an jürgen@müller.example bitte", "an [e-mail] bitte"),
        ("see https://example.org/a?b=1, or example.com/me", "see [web address], or [web address]"),
        ("site:www.example.org.Thanks, or 555-0142 x12", "site:[web address].Thanks, or [number]"),
        ("ring +44 (0)20 7946 0958 or 07700 900123.", "ring [phone] or [number]."),
        ("call (212) 555-0142 or 01.99.00.12.34", "call [number] or [number]"),
        ("card 4111 1111 1111 1111, ending in 1111", "card [card number], ending in [card number]"),
        ("to GB82 WEST 1234 5698 7654 32 please", "to [account number] please"),
        ("sort code 20-45-77, order AB-1234567", "sort code [number], order [number]"),
        ("at 12 Acacia Avenue, NG7 2UH", "at [address], [address]"),
        ("Dr Young and dr patel saw me", "Dr [name] and dr [name] saw me"),
        ("Oluwaseun Adeyemi-Clarke helped, and so did Anna van der Berg.", "[name] helped, and so did [name]."),
        ("I spoke to Bill and to sarah, thanks @jo_b", "I spoke to [name] and to [name], thanks [name]"),
        ("ask vorlakin, 我是王小明的妻子", "ask [name], 我是[name]的妻子"),
    ],
)
def test_details_are_masked(masker, text, expected):
    assert masker.mask(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "On Monday 14/03/2026, from 10.30-11.45, I paid £125,000.50 for 2019-2021.",
        "Seen at 2026-03-14 09:05:33 in May. Bill was wrong.It was good.it is",
        "The Dr was kind. Will you call 111 or 999? Ward 12 wasn't. Great Service, Very Friendly",
    ],
)
def test_ordinary_words_dates_and_sums_stay(masker, text):
    assert masker.mask(text) == text


def test_a_name_that_is_a_word_is_masked_in_its_own_row(masker):
    assert masker.mask("Will here. I will call.", {"Name": "Will Vorlakin"}) == "[name] here. I will call."


def test_a_word_alone_is_masked_as_in_its_sentence(masker):
    assert [masker.mask_words(word, ["Dr Young was kind"]) for word in ("young", "kind")] == ["[name]", "kind"]


def test_german_nouns_are_no_names():
    texts = ["Die Bedienung war sehr freundlich, aber das Essen war leider kalt und ich musste lange warten"]
    masker = Masker(NameFinder(Lexicon(texts)))
    assert masker.mask("Frau Koch brachte den Blaubeerkäsekuchen") == "Frau [name] brachte den Blaubeerkäsekuchen"


def test_headings():
    assert all(map(heads_names, ["Name", "patient_name", "FirstName", "Surname", "Nachname", "Customer's name"]))
    assert all(map(heads_contact_details, ["E-mail", "phone_number", "NHS Number", "Postcode", "Contact"]))
    others = ["Product name", "Service", "Was the phone answered quickly?", "Mobile app", "Trust"]
    assert not any(heads_names(each) or heads_contact_details(each) for each in others)

"""Finding addresses and numbers in a text. A mistyped number identifies its owner too, so it need not be valid."""

import threading
from collections.abc import Iterator
from enum import StrEnum
from functools import lru_cache
from typing import Any, NamedTuple

import regex

_FEWEST_DIGITS = 6
_CARD_DIGITS = range(13, 20)
_IBAN_LENGTHS = range(34, 14, -1)
_GAP = r"[\p{Zs}\p{Pd}./()]"
_NUMBER = regex.compile(
    rf"(?:\b[A-Z]{{1,4}}[-/]?|\b[A-Z]{{2}} (?=[\d ]{{6,9}}[A-Z]\b)|[+＋]|\(\+?(?=[\d ]{{1,6}}\)))?"
    rf"\d(?:{_GAP}{{0,3}}\d)*"
    r"(?: ?(?i:x|ext\.?) ?\d{1,6}| [B-HJ-Z]\b|(?<=[A-Z]{2} [\d ]{6,8}) A\b|[A-Z]\b)?"
)
_CODE = regex.compile(r"\b(?=(?:[A-Za-z-]*\d){4})(?=[\d-]*[A-Z])[A-Za-z\d-]{8,64}\b")
_IBAN = regex.compile(r"\b[A-Z]{2}\d\d(?: ?[A-Z\d]){11,30}", regex.IGNORECASE)
_LIKE_AN_IBAN = regex.compile(r"\b[A-Z]{2}\d\d(?: [A-Z\d]{4}){3,7}(?: \d{1,3}\b)?")
_CARD_ENDING = regex.compile(r"(?:[*xX•]{4}[ -]?){1,3}\d{4}\b|(?<=\bend(?:ing|s)(?: in| with)? )\d{4}\b")
_DAY, _MONTH, _YEAR, _HOUR = r"(?:[012]?\d|3[01])", r"(?:0?\d|1[012])", r"(?:19|20)\d\d", r"(?:[01]?\d|2[0-4])"
_HARMLESS = regex.compile(
    rf"""(?<![\d+]|\d[-./])(?:
        {_YEAR}(?<mark>[-./]){_MONTH}\g<mark>{_DAY}(?:T\d\d)?
      | {_DAY}(?<mark>[-./]){_DAY}\g<mark>{_YEAR} | {_DAY}(?<mark>[./]){_DAY}\g<mark>\d\d
      | {_YEAR}\ ?[-–/]\ ?{_YEAR}
      | {_HOUR}\.[0-5]\d\ ?[-–]\ ?{_HOUR}\.[0-5]\d | {_HOUR}(?::[0-5]\d){{1,2}}(?:\.\d+)?
      | (?<=\p{{Sc}}\ ?)\d+(?:[.,]\d+)* | \d+(?:[.,\ ]\d{{2,3}})*(?=\ ?\p{{Sc}})
    )(?![-./]?\d)""",
    regex.VERBOSE,
)
_SPELLED_OUT = regex.compile(
    r"[\w.+-]{1,64} ?(?:[\[(]at[\])]| @) ?[\w-]{1,63}(?:(?: ?[\[(]dot[\])] ?| dot |\.)[\w-]{1,63})+"
    r"|[\w.+-]{1,64} at [\w-]{1,63}(?: dot [\w-]{1,63})+"
    r"|[\w.+'’-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63})+",  # in any script, and with any ending
    regex.IGNORECASE,
)
_STREETS = "Road|Rd|Street|St|Avenue|Ave|Lane|Drive|Close|Crescent|Way|Place|Court|Terrace|Gardens|Boulevard|Blvd"
_POSTAL = regex.compile(
    rf"\b\d{{1,5}}[A-Za-z]?,? (?:\p{{Lu}}[\w'’]+ ){{1,3}}(?:{_STREETS})\b"
    r"|\b\p{Lu}[\w-]{1,40}(?:straße|strasse|str\.|weg|gasse|platz|allee|straat|laan|gatan) \d{1,4}[a-z]?\b"
    r"|\b\d{1,4},? (?i:rue|avenue|boulevard|chemin) (?:\p{Ll}{1,3}[ '’]){0,2}\w[\w-]+(?: \p{Lu}[\w-]+)?"
    r"|\b(?:Calle|Avenida|Via|Rua) (?:[\w'’]+ ){0,3}\p{Lu}\w+,? \d{1,4}\b"
    r"|\b[A-Z]{1,2}\d[A-Z\d]? ?\d[ABD-HJLNP-UW-Z]{2}\b"  # a British postcode
)
_FURTHER_ENDINGS = ["app", "blog", "dev", "example", "health", "online", "site", "store", "tech", "xyz"]
# Two sentences with no space between them often look like a domain: "good.It was".
_TWO_SENTENCES = regex.compile(r"[^.]+\.(?:\p{Lu}\p{Ll}+|am|as|at|be|by|do|im|in|is|it|me|my|no|pm|so|to|us)")
_LACKS_A_SPACE = regex.compile(r"(?<=\p{Ll})(?:\.(?=\p{Lu}\p{Ll})|:(?=\p{L}))")


class DetailKind(StrEnum):
    """Each value is what takes the detail's place."""

    EMAIL = "[e-mail]"
    LINK = "[web address]"
    PHONE = "[phone]"
    CARD = "[card number]"
    ACCOUNT = "[account number]"
    NUMBER = "[number]"
    ADDRESS = "[address]"
    NAME = "[name]"
    CELL = "[masked]"  # all of one, in a column of contact details


class Detail(NamedTuple):
    start: int
    end: int
    kind: DetailKind


def find_details(text: str) -> list[Detail]:
    """They may overlap."""
    readings = {text, _LACKS_A_SPACE.sub(" ", text)} if "." in text or ":" in text else ()
    found = [link for each in readings for link in _links(each)]
    if regex.search(r"@|[\[(]at[\])]| dot ", text, regex.IGNORECASE):
        found += [Detail(*each.span(), DetailKind.EMAIL) for each in _SPELLED_OUT.finditer(text)]
    if any(map(str.isdigit, text)):
        found += [*_accounts(text), *_numbers(text)]
        found += [Detail(*each.span(), DetailKind.ADDRESS) for each in _POSTAL.finditer(text)]
    return found


def _links(text: str) -> Iterator[Detail]:
    for link in _link_finder(threading.get_ident()).match(text) or ():
        if link.schema == "mailto:":
            yield Detail(link.index, link.last_index, DetailKind.EMAIL)
        elif link.schema or not _TWO_SENTENCES.fullmatch(link.raw):
            yield Detail(link.index, link.last_index, DetailKind.LINK)


@lru_cache(maxsize=8)
def _link_finder(_thread: int) -> Any:
    """Each thread has its own, since one remembers its last text."""
    from linkify_it import LinkifyIt

    return LinkifyIt(options={"fuzzy_ip": True}).tlds(_FURTHER_ENDINGS, True)


def _accounts(text: str) -> Iterator[Detail]:
    from stdnum import iban

    for found in _IBAN.finditer(text):  # which may run on into the next word
        ends = [place + 1 for place, letter in enumerate(found[0]) if letter != " "]
        whole = (ends[size - 1] for size in _IBAN_LENGTHS if size <= len(ends))
        if end := next((each for each in whole if iban.is_valid(found[0][:each], check_country=False)), 0):
            yield Detail(found.start(), found.start() + end, DetailKind.ACCOUNT)
    yield from (Detail(*each.span(), DetailKind.ACCOUNT) for each in _LIKE_AN_IBAN.finditer(text))
    yield from (Detail(*each.span(), DetailKind.CARD) for each in _CARD_ENDING.finditer(text))


def _numbers(text: str) -> Iterator[Detail]:
    from phonenumbers import Leniency, PhoneNumberMatcher
    from stdnum import luhn

    for phone in PhoneNumberMatcher(text, None, Leniency.POSSIBLE) if "+" in text else ():
        yield Detail(phone.start, phone.end, DetailKind.PHONE)
    text = _HARMLESS.sub(lambda found: "_" * len(found[0]), text)
    for found in _NUMBER.finditer(text):
        if len(digits := "".join(filter(str.isdecimal, found[0]))) >= _FEWEST_DIGITS:
            is_card = len(digits) in _CARD_DIGITS and luhn.is_valid(digits)
            yield Detail(*found.span(), DetailKind.CARD if is_card else DetailKind.NUMBER)
    yield from (Detail(*each.span(), DetailKind.NUMBER) for each in _CODE.finditer(text))

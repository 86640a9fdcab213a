"""Telling from its heading that a column holds people's names, or ways to reach them."""

from functools import lru_cache

import regex

_PEOPLE = "customer|client|patient|respondent|contact|user|employee|staff|agent|author|member|student|sender|your|full"
_NAMES = regex.compile(
    rf"((({_PEOPLE}|first|last|given|family|middle|sur|fore|nick)(['’]?s)? ?)+)?names?( of (the )?({_PEOPLE}))?"
    r"|(vor|nach|familien|kunden)name|(pré)?nom|nombre|apellidos?|(cog|sobre)?nome|(voor|achter)?naam|姓名|氏名|名前|фио|имя"
)
_CONTACTS = regex.compile(
    r"\b(e ?mail|(tele)?phone|tel|telefon\w*|mobile|fax|address|adresse"
    r"|post ?code|zip|iban|ssn|dob|birth\w*|passport)\b"
    r"(?! (type|app|opt|consent|provider|subject|body|text))"
    r"|\b(account|card|nhs|hospital|insurance|security|contact|patient) (number|no|id)\b|^contact( details)?$"
)


@lru_cache(maxsize=1000)
def heads_names(heading: str) -> bool:
    return bool(_NAMES.fullmatch(_plain(heading)))


@lru_cache(maxsize=1000)
def heads_contact_details(heading: str) -> bool:
    """A survey's question may mention the phone too, but is longer."""
    return len((plain := _plain(heading)).split()) <= 4 and bool(_CONTACTS.search(plain))


def heads_personal_data(heading: str) -> bool:
    return heads_names(heading) or heads_contact_details(heading)


def _plain(heading: str) -> str:
    spaced = regex.sub(r"(?<=\p{Ll})(?=\p{Lu})", " ", heading)
    return " ".join(regex.findall(r"[\p{L}\p{N}'’]+", spaced)).lower()

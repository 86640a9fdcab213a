"""Words that say nothing of a text's subject. Negations and words of degree are not among them."""

from collections.abc import Iterable


def _words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


# Every language gets these Chinese and Japanese particles, since no other word can be mistaken for one.
_PARTICLES = _words("的 了 是 在 和 与 の に は を が と で")
_ENGLISH = _PARTICLES | _words(
    """
    a about after again all almost already also always am an and any anything are as at be because been before being
    between both but by can could did do does doing each even ever every for from get got had has have having he hello
    her here hi him his how i i'd i'll i'm i've if in into is it it's its just know like many may me might most
    much must my need now of on one only or other our please really said same she should so some something still such
    tell than thanks that that's the their them then there there's these they this those through to us want was we were
    what what's when where which while who why will with would yet you your
    """
)

# bm25s carries Snowball's lists, which are short. Longer ones hold words such as "good" and "help".
_LISTS = {
    "da": "DANISH",
    "de": "GERMAN",
    "es": "SPANISH",
    "fr": "FRENCH",
    "it": "ITALIAN",
    "nl": "DUTCH",
    "no": "NORWEGIAN",
    "pt": "PORTUGUESE",
    "ru": "RUSSIAN",
    "sv": "SWEDISH",
    "tr": "TURKISH",
}
_NEGATIONS = {
    "da": "ikke ej ingen intet aldrig uden",
    "de": "nicht nichts nie niemals kein keine keinem keinen keiner keines ohne",
    "en": """no not never nor cannot without nothing none aren't can't couldn't didn't doesn't don't hadn't hasn't
        haven't isn't shouldn't wasn't weren't won't wouldn't""",
    "es": "no ni nada nunca sin ningún ninguna",
    "fr": "ne pas jamais rien sans aucun aucune",
    "it": "non mai niente nessun nessuna senza",
    "nl": "niet niets geen nooit zonder",
    "no": "ikke ikkje ingen ingi inkje aldri uten",
    "pt": "não nem nada nunca sem nenhum nenhuma",
    "ru": "не нет ни нельзя никогда ничего без",
    "sv": "inte icke ej ingen inga inget aldrig utan",
    "tr": "değil hiç hiçbir yok",
}
_DEGREES = {
    "da": "meget",
    "de": "sehr zu mehr alles",
    "en": "very too more less everything",
    "es": "muy poco demasiado",
    "fr": "très trop peu",
    "it": "molto troppo poco",
    "nl": "te zeer erg",
    "no": "meget veldig",
    "pt": "muito pouco",
    "ru": "очень слишком совсем хорошо лучше",
    "sv": "mycket",
    "tr": "çok az pek",
}
_ARTICLES = {
    "de": "der die das den dem des ein eine einen einem einer",
    "en": "the a an my our your their",
    "es": "el la los las un una",
    "fr": "le la les un une du des",
    "it": "il lo la i gli le un una",
    "nl": "de het een",
    "pt": "o a os as um uma",
}


def function_words(languages: Iterable[str]) -> frozenset[str]:
    """Of those ISO 639-1 codes together, in small letters. A language with no list adds none."""
    codes, words = list(languages), set(_PARTICLES)
    for code in codes:
        if code == "en":
            words |= _ENGLISH
        elif code in _LISTS:
            from bm25s import stopwords

            words.update(getattr(stopwords, f"STOPWORDS_{_LISTS[code]}"))
    return frozenset(words) - negations(codes) - degree_words(codes)


def negations(languages: Iterable[str]) -> frozenset[str]:
    return _of(_NEGATIONS, languages)


def degree_words(languages: Iterable[str]) -> frozenset[str]:
    return _of(_DEGREES, languages)


def articles(languages: Iterable[str]) -> frozenset[str]:
    return _of(_ARTICLES, languages)


def _of(table: dict[str, str], languages: Iterable[str]) -> frozenset[str]:
    return _words(" ".join(table.get(code, "") for code in languages))


def is_function_word(word: str) -> bool:
    """In English."""
    return word.casefold().replace("’", "'") in _ENGLISH

"""Telling a text that only says that no answer was given. "Nothing" and "None" are answers, and are not among them."""

import re
import unicodedata

LONGEST = 60  # characters


def _words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


# A stroke, a row of x, a run along the keyboard, or a program's or a survey's code for a missing value.
_PLACEHOLDER = re.compile(r"[-‐‑–—−_./\\?¿*,#~·•…。ー？、\s]+|x+|asdf\w*|qwert\w*|-(?:9+|8+|7+)|999+")
_MARKS = _words(
    "na nan null undefined blank empty missing skipped unanswered refused declined inapplicable "
    "ka leer entfallt nsp nvt nspp "
    "无回答 未回答 未填写 无可奉告 不适用 不適用 無回答 未記入 回答なし コメントなし 該当なし 무응답 해당없음"
)
# Any other is made of a negation, a word for answering, and at most some small words. None has its accents.
_NEGATIONS = _words(
    "no not didnt dont doesnt without declined decline refused skipped blank "  # English
    "kein keine keinen keiner nicht ohne geen niet zonder "  # German, Dutch
    "pas sans aucun aucune non sin ningun ninguna sem nao nenhum nenhuma nessun nessuna senza "  # Romance
    "ingen inga inget ej ikke ei brak bez nie yok "  # Nordic, Polish, Turkish
    "нет без не"
)
_ANSWERING = _words(
    "answer answers answered comment comments response responses respond responded reply remark remarks feedback say "
    "applicable apply stated specified provided given entered text entry question "
    "angabe angaben antwort beantwortet kommentar kommentare anmerkung anmerkungen bemerkung bemerkungen zutreffend "
    "trifft antwoord commentaar opmerking opmerkingen toepassing ingevuld "
    "reponse repondu commentaire commentaires remarque remarques objet concerne renseigne "
    "respuesta contesta responde respondio comentario comentarios aplica aplicable resposta respondeu aplicavel "
    "risposta risponde commento commenti applicabile "
    "svar kommentarer kommenttia vastausta odpowiedzi komentarza dotyczy uwag yorum cevap "
    "ответа комментариев применимо"
)
_SMALL_WORDS = _words(
    "i to a the this it was did do does have has any further other more additional make made at time really thanks "
    "thank you prefer rather wish want would left respondent user "
    "ich habe zu weitere weiteren van verdere de d n ne a particulier particuliere autre se sabe mas hay"
)
_KNOWN = _NEGATIONS | _ANSWERING | _SMALL_WORDS
_WORD, _IGNORED = re.compile(r"\w+"), re.compile("['’\u0300-\u036f]")


def is_non_answer(text: str) -> bool:
    """It is a guess, which a person confirms."""
    if len(text := text.strip().casefold()) > LONGEST:
        return False
    if _PLACEHOLDER.fullmatch(text):
        return True
    words = _WORD.findall(unicodedata.normalize("NFC", _IGNORED.sub("", unicodedata.normalize("NFD", text))))
    if "".join(words) in _MARKS:
        return True
    return _KNOWN.issuperset(words) and not (_NEGATIONS.isdisjoint(words) or _ANSWERING.isdisjoint(words))

"""What a heading says about whether its column holds the text."""

import re

# These are taken whatever they hold, and with no note. An earlier one wins a tie.
TEXT_NAMES = (
    *("text", "abstract", "body", "content", "message", "document", "sentence", "review", "comment"),
    *("tweet", "utterance", "question", "description", "summary", "comment_text"),
)
TITLE_NAMES = ("title", "subject", "headline")

_STRONG, _QUESTION, _WEAK, _AGAINST = 4.0, 2.5, 2.0, -4.0
_NAME_WORDS = 4  # a longer heading is a sentence, whose single words say little


def _any_of(words: str) -> re.Pattern[str]:
    """Scripts without spaces have no boundary between words."""
    patterns = (word if word[0] >= "\u3040" else rf"\b{word}\b" for word in words.split())
    return re.compile("|".join(patterns))


_TEXT_WORDS = _any_of(
    r"""\w*(?<!con)te(x|ks)t[eos]? abstracts? body contents? messages? sentences? reviews? comments? tweets? utterances?
    question feedback verbatims? narrative complaint segment excerpt passage quotation quote query instruction prompt
    \w*[kc]omm?ent(aa?r|air|ari|ári|arz)?(e|s|os?|er|i)? \w*nachricht inhalt rückmeldung contenu contenido conteúdo
    avis mensaje mensagem messaggio reseña recensione opini(ón|ão|a) testo treść bericht yorum(lar)? palaute
    текст отзыв комментари[йи] сообщение 正文 内容 评论 意见 反馈 本文 コメント 自由記述 意見 感想 의견 내용 댓글"""
)
_WEAK_WORDS = _any_of(
    r"""answers? responses? descriptions? summary details? remarks? reasons? suggestions? post caption antwort(en)?
    beschreibung \w*merkung(en)? réponses? remarques? respuestas? respostas? risposta antwoord opmerking(en)?
    toelichting omschrijving svar vastaus odpowiedź opis descri(pción|ção|zione) observa(ciones|ções) cevap ответ
    описание 回答 描述 답변"""
)
# The other side's words, words about the author or the product, and the facts of a record.
_OTHER_WORDS = _any_of(
    r"""(?<=\s)repl(y|ies) reply(?=\s) developer owner agent bot internal resolution solution translat(ed|ion) html
    (company|business|seller|staff|support|manage\w+|admin|moderator|our)\s(response|answer|comment|note)s?
    (user|author|product|item|channel|video|app|company|profile)\s(description|summary|details)
    (antwort|réponse|respuesta|resposta|risposta)\s(des|vom|du|del|do) parent quoted
    authors? bio profile signature affiliations? address citations? references funding keywords copyright
    \w*name date time(stamp)? url link type status location"""
)
# Where a record is filed, and what was done about it. 'Service feedback' is a text all the same.
_FILING_WORDS = _any_of(r"team department division service$ ward site unit group$ actions?$ taken$ outcome")
_QUESTION_NUMBER = re.compile(r"(q|qid|question|f|frage|p|pregunta|v|vraag) ?\d+[a-z]?( \d+)*( text)?")
_ASKS = re.compile(r"[?？؟]\W*(\(.*\)|\[.*\])?\W*$|:\s*$|^\W*(please )?(tell us|describe|explain)\b", re.IGNORECASE)
_TITLE = (
    "(title|subject|headline|titel|betreff|überschrift|titre|objet|título|asunto|assunto|titolo|oggetto|onderwerp"
    "|tytuł|заголовок|标题|件名|タイトル|제목)"
)
_OF_A_DOCUMENT = "article|document|primary|paper|post|submission|thread|review|ticket|case|issue|email|mail|message"


def heading_words(heading: str) -> str:
    """`reviewText` and `Review_Text` are both 'review text'."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", heading).strip().casefold()


def halves(heading: str) -> list[str]:
    """SPSS and Stata have a name and a wording, as in 'q1: Why?'."""
    return heading.split(": ", 1)


def asks(heading: str) -> bool:
    return bool(_ASKS.search(heading[-300:]))


def heading_points(heading: str) -> float:
    """Above 0 for a heading that promises the text, and below for one that names something else."""
    points = list(map(_points, halves(heading)))
    return min(points) if min(points) < 0 else max(points)


def names_text(heading: str) -> bool:
    """It is a name for the text, such as 'Comments' or 'Q3', and no sentence that could as well be a document."""
    return any(_points(half) > 0 and not _is_sentence(half) for half in halves(heading))


def is_title(heading: str, body: str = "") -> bool:
    """'Post Title' is a document's, and so is any title that is headed like the body. 'Job title' is not."""
    owners = "|".join((_OF_A_DOCUMENT, *map(re.escape, heading_words(body).split()[:1])))
    pattern = rf"(({owners}) ?)?{_TITLE}|{_TITLE} (\w+ ){{1,3}}({owners})|\w+ subject|short description"
    return any(re.fullmatch(pattern, heading_words(half)) for half in halves(heading))


def _is_sentence(heading: str) -> bool:
    return asks(heading) or len(heading_words(heading).split()) > _NAME_WORDS


def _points(heading: str) -> float:
    words = heading_words(heading)
    if _is_sentence(heading) or _QUESTION_NUMBER.fullmatch(words):
        return _QUESTION
    if _OTHER_WORDS.search(words):
        return _AGAINST
    if words == "document":  # as often a file's name
        return _WEAK
    kinds = ((_TEXT_WORDS, _STRONG), (_WEAK_WORDS, _WEAK), (_FILING_WORDS, _AGAINST))
    return next((points for pattern, points in kinds if pattern.search(words)), 0)

"""A BibTeX value as plain text.

Databases seldom escape an abstract, so read as LaTeX it would end at its first % and lose its $ and &. Only its
commands go to the decoder, one at a time.
"""

import re
import unicodedata
from functools import lru_cache

_LETTER = r"(?:\\[ij](?![A-Za-z]) ?|[^\W\d_])"
_PIECE = re.compile(
    rf"""(?P<accent>\\['"`^~=.] ?(?:\{{{_LETTER}?\}}|{_LETTER})|\\[uvHcdbkr](?: ?\{{{_LETTER}\}}|\ {_LETTER}))"""
    r"|\\url\{(?P<address>[^{}]*)\}"
    r"|(?P<command>\\[A-Za-z]+)(?P<after>\{\}|(?=\{)| ?)"
    r"|\\(?P<escaped>[%&$#_{} ])"
    # Between two prices, a space follows the first sign or a digit follows the second.
    r"|\$(?P<formula>(?=[^$]{0,300}[\\^_<>=]|[A-Za-z]\$)[^\s$][^$]{0,300}(?<![\s\\]))\$(?!\d)"
    r"|(?P<space>(?<=[^\W\d_]|\.)~(?=\w)|(?<=\d)~(?=[^\W\d_])|\\[,;\\])"
    r"|(?P<dash>(?<=\w)---?(?=\w)|(?<= )---?(?= ))"
    r"|``(?P<quoted>[^`]{0,300}?)''"
    r"|[{}]"
)
_STYLES = (r"\it", r"\em", r"\bf", r"\sc", r"\rm", r"\tt", r"\sl", r"\sf", r"\itshape", r"\bfseries", r"\relax")
# Zotero writes these, and the decoder does not know them all.
_SIGNS = {r"\textless": "<", r"\textgreater": ">", r"\textbar": "|", r"\textunderscore": "_", r"\textdollar": "$"}
_WITH_ARGUMENT = re.compile(r"\\(?!text|math[rb][mf])[A-Za-z]+\{")


def plain_text(written: str) -> str:
    return " ".join(_PIECE.sub(_plain, " ".join(written.split())).split())


def _plain(found: re.Match[str]) -> str:
    if accent := found["accent"]:
        return _decoded(re.sub(r"\\([ij]) ?(?![A-Za-z])", r"\1", accent)) or accent[1]
    if command := found["command"]:
        if found.string.startswith("{", found.end()) and not found["after"]:  # such as \emph
            return _decoded(command)
        if not _decoded(command):
            return "" if command in _STYLES else found[0]
        # TeX drops the space after a command. Only inside a word, as in Stra\ss e, is that what the writer meant.
        is_letter = len(command) <= len(r"\ss") and _decoded(command) < "\u0370" and _decoded(command).isalpha()
        return _decoded(command) + " " * (found["after"] == " " and not is_letter)
    if formula := found["formula"]:
        return found[0] if _WITH_ARGUMENT.search(formula) else _PIECE.sub(_plain, formula)
    if (quoted := found["quoted"]) is not None:
        return f"“{_PIECE.sub(_plain, quoted)}”"
    if dash := found["dash"]:
        return "–" if dash == "--" else "—"
    return found["address"] or found["escaped"] or " " * bool(found["space"])


@lru_cache(maxsize=10_000)
def _decoded(command: str) -> str:
    """Empty if it is unknown, or stands for no text by itself."""
    from pylatexenc.latex2text import LatexNodes2Text
    from pylatexenc.latexwalker import get_default_latex_context_db

    known = get_default_latex_context_db().get_macro_spec(command[1:])
    if known and known.args_parser.argspec:
        return ""
    decoded = _SIGNS.get(command) or LatexNodes2Text().latex_to_text(command)
    return "" if "%s" in decoded else unicodedata.normalize("NFC", decoded)

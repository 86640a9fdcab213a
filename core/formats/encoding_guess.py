"""Which encoding a file's bytes are in."""

import locale
import re

import chardet

# What Windows and its spreadsheets save. With every code page that it knows, chardet picks rare ones for small files.
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "ascii"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "iso8859-2", "cp874"),
    *("cp932", "cp949", "gb18030", "big5hkscs"),
    *["cp1258"] * (locale.getencoding() == "cp1258"),
)
# A few accents fit several code pages about as well, so another must beat the commonest by this factor.
_WESTERN, _LEAD = "Windows-1252", 1.5
_CELL = re.compile(rb'[^\r\n\t,;"]+')
_FEWEST_PHRASES = 3


def guess_encoding(sample: bytes) -> str | None:
    """None if it is not text."""
    encoding = _likeliest(sample)
    if encoding is None or encoding.lower().startswith(("utf", "ascii")):
        return encoding
    # A survey's ids, dates and English headings would outvote its Polish answers. Names alone tell no language.
    phrases = [cell for cell in dict.fromkeys(_CELL.findall(sample)) if not cell.isascii() and len(cell.split()) > 2]
    closer = _likeliest(b"\n".join(phrases)) if len(phrases) >= _FEWEST_PHRASES else None
    return closer if closer and "\ufffd" not in sample[:-4].decode(closer, "replace")[:-1] else encoding


def _likeliest(sample: bytes) -> str | None:
    found = chardet.detect_all(sample, ignore_threshold=True, max_bytes=len(sample), include_encodings=_ENCODINGS)
    return max(found, key=lambda each: each["confidence"] * (_LEAD if each["encoding"] == _WESTERN else 1))["encoding"]

"""Salted hashes, which stand for an id or a row without giving it away."""

import hashlib
import re

_PSEUDONYM = re.compile(r"person-[0-9a-f]{12}")


def salted_hash(salt: str, *parts: str) -> int:
    written = "\x1f".join(parts).encode(errors="replace")
    return int.from_bytes(hashlib.blake2b(written, digest_size=8, key=salt.encode()).digest(), signed=True)


def is_pseudonym(external_id: str) -> bool:
    return bool(_PSEUDONYM.fullmatch(external_id))


def pseudonym(salt: str, external_id: str) -> str:
    return external_id if is_pseudonym(external_id) else f"person-{salted_hash(salt, external_id) % 16**12:012x}"

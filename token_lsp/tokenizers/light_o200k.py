"""Counts a little text in o200k without loading toktok, whose tables take longer to build than all else at start-up.

It needs only the vocabulary, which toktok leaves in the cache the first time that it loads.
"""

import re
import unicodedata
import zlib
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from itertools import count
from pathlib import Path

from token_lsp.storage.folder import cache_folder, write_atomically

_LONGEST_PIECE = 256  # Merging here takes quadratic time.
_SEPARATOR = b"\xc0\xc1"  # No token has these two bytes in a row.
_CHECKSUM = 0x5EBA4252
_NO_RANK = 1 << 30

# o200k's pattern, for text in which each character outside ASCII is replaced by one of its kind.
_CASELESS, _MARK = "\x80", "\x81"
_KINDS = {"Lu": "X", "Lt": "X", "Ll": "x", "Lm": _CASELESS, "Lo": _CASELESS, "M": _MARK, "N": "0", "Z": "\t"}
_SPECIAL = {"\x85": "\t", "ſ": "s"}  # White space, and a letter that ignoring case makes an `s`.
_UPPER, _LOWER = f"[A-Z{_CASELESS}{_MARK}]", f"[a-z{_CASELESS}{_MARK}]"
_LEAD, _CONTRACTION = rf"[^\r\nA-Za-z{_CASELESS}0-9]?", "(?i:'s|'t|'re|'ve|'m|'ll|'d)?"
_PIECE = (
    f"{_LEAD}{_UPPER}*{_LOWER}+{_CONTRACTION}|{_LEAD}{_UPPER}+{_LOWER}*{_CONTRACTION}|[0-9]{{1,3}}"
    rf"| ?[^\sA-Za-z{_CASELESS}0-9]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)


class NotForUs(Exception):
    """The text needs the real engine, or there is no vocabulary yet."""


class _Kinds(dict[int, str]):
    def __missing__(self, code_point: int) -> str:
        character = chr(code_point)
        category = unicodedata.category(character)
        # Python and the reference may know different versions of Unicode. They agree on old letters.
        if category == "Cn" or (category[0] in "LMN" and category != unicodedata.ucd_3_2_0.category(character)):
            raise NotForUs
        kind = _SPECIAL.get(character) or _KINDS.get(category) or _KINDS.get(category[0], "!")
        self[code_point] = character if character.isascii() else kind
        return self[code_point]


_kinds = _Kinds()


def _path() -> Path:
    return cache_folder() / "o200k-vocabulary-v1.bin"


def _is_sound(data: bytes) -> bool:
    return zlib.crc32(data) == _CHECKSUM


def store(vocabulary: Sequence[bytes]) -> None:
    if _is_sound(data := _SEPARATOR.join(vocabulary)):
        with suppress(OSError):
            write_atomically(_path(), data)


def stored() -> bytes | None:
    with suppress(OSError):
        if _is_sound(data := _path().read_bytes()):
            return data
    return None


@cache
def ranks() -> dict[bytes, int]:
    if (data := stored()) is None:
        raise NotForUs
    return dict(zip(data.split(_SEPARATOR), count()))


def count_batch(texts: Sequence[str]) -> list[int]:
    table = ranks()
    return [
        sum(1 if (data := piece.encode()) in table else _merged(data, table) for piece in _pieces(text))
        for text in texts
    ]


def _pieces(text: str) -> list[str]:
    pattern = re.compile(_PIECE, re.ASCII)
    if text.isascii():
        return pattern.findall(text)
    return [text[found.start() : found.end()] for found in pattern.finditer(text.translate(_kinds))]


def _merged(piece: bytes, table: dict[bytes, int]) -> int:
    if len(piece) > _LONGEST_PIECE:
        raise NotForUs
    parts = [piece[at : at + 1] for at in range(len(piece))]
    pairs = [table.get(piece[at : at + 2], _NO_RANK) for at in range(len(piece) - 1)]
    while pairs and (best := min(pairs)) != _NO_RANK:
        at = pairs.index(best)
        parts[at] += parts.pop(at + 1)
        del pairs[at]
        for left in range(max(at - 1, 0), min(at + 1, len(pairs))):
            pairs[left] = table.get(parts[left] + parts[left + 1], _NO_RANK)
    return len(parts)

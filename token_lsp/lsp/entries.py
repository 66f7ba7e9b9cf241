"""A report as the server sends it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

import orjson

from token_lsp.analysis.report import Report, nested
from token_lsp.analysis.tally import Row
from token_lsp.lsp.protocol import Encoded


def entry_of(report: Report, uri: str, version: int | None) -> dict[str, Any]:
    source = report.document.source
    entry = replace(report, section_rows=()).to_json(source.files.shown(source.path) if source.path else uri)
    return entry | {"sections": _encoded(report.section_rows), "version": version, "headline": report.headline()}


def _encoded(rows: Sequence[Row]) -> Encoded:
    """Most keystrokes change only numbers. Filling those in is far quicker than building the tree anew."""
    titles, _, depths, lines, tokens = zip(*rows, strict=True) if rows else ((),) * 5
    numbers = [0] * (2 * len(rows))
    numbers[::2], numbers[1::2] = [line + 1 for line in lines], tokens
    return Encoded(_template(titles, depths) % tuple(numbers))


@lru_cache(maxsize=4)
def _template(titles: tuple[str, ...], depths: tuple[int, ...]) -> bytes:
    blank = orjson.dumps(nested([(title, "text", depth, -1, 0) for title, depth in zip(titles, depths, strict=True)]))
    # No title can hold this, as quotes inside a JSON string are escaped.
    return blank.replace(b"%", b"%%").replace(b',"line":0,"tokens":0,', b',"line":%d,"tokens":%d,')

"""Cuts text where no token can span the cut, so that an edit needs only its own chunks recounted."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, Literal, NamedTuple

# No cut or mark depends on text further away than this, white space apart.
REACH = 600

_SIZE = 512
_LONG_LINE = 4096
_MOST_MARKS = 200_000  # Bounds the memory of a document that is nothing but headings.
_CONTEXT = 24

# OpenAI's encodings join line breaks to each other, and to a slash that follows them.
_LINE_CUT = re.compile(r"\n(?!/)(?=[^\S\r\n]*+\S)")
_ANY_CUT = re.compile(_LINE_CUT.pattern + r'|[a-z0-9](?=[ ",])')

TAG_NAME = r"[A-Za-z][\w:.-]{0,80}"
_MARK = re.compile(
    rf"""^(?=[-*+\#`~<\d \t])(?:
        [ ]{{0,3}} (?P<hashes>\#{{1,6}}) (?:[ \t] (?P<title>.{{0,200}}) | $)
      | (?P<indent>[ \t]{{0,40}} (?P<bullet>(?:[-*+]|\d{{1,9}}[.)])[ ]{{1,4}})?)
        (?P<fence>`{{3,99}}(?![^`\n]{{0,200}}`) | ~{{3,99}}) (?P<bare>[ \t]{{0,99}}$)?
      | [ \t]{{0,40}} < (?P<tag>{TAG_NAME}) (?:[ \t][^<>\n]{{0,300}})? (?<!/)>
      | [ ]{{0,3}} <!--
    )""",
    re.MULTILINE | re.VERBOSE,
)
_UNDERLINE = re.compile(r"\n {0,3}(=|-)\1{1,200}[ \t]{0,40}$", re.MULTILINE)
_UNDERLINED = re.compile(r"(?:\A\n?|(?<=\n\n))(?![-*+>] |\d+[.)] )[^\s/<#|`~=-].{0,200}")
_CLOSING_TAG = re.compile(rf"</({TAG_NAME})>[ \t]{{0,40}}$", re.MULTILINE)


class Mark(NamedTuple):
    """What a chunk's first line would be, if it is not inside a code block or a comment."""

    kind: Literal["heading", "fence", "bare fence", "tag", "comment"]
    name: str = ""  # A title, a tag's name, or a fence's backticks.
    level: int = 0  # A heading's level, or a fence's indent.


@dataclass(slots=True, eq=False)
class Chunk:
    text: str
    context: str  # The text just before it.
    mark: Mark | None
    closes: tuple[str, ...]  # The tags that its lines end with, and `-->` if it has that.
    newlines: int
    memo: dict[object, Any] = field(default_factory=dict)  # Counts, and whatever else depends only on the text.

    def by_line(self) -> list["Chunk"]:
        if "lines" not in self.memo:
            text, start = self.context + self.text, len(self.context)
            cuts = [start, *(found.end() for found in _LINE_CUT.finditer(text, start)), len(text)]
            self.memo["lines"] = [_chunk(text, a, b, None) for a, b in pairwise(cuts)]
        lines: list[Chunk] = self.memo["lines"]
        return lines


def cut(text: str, start: int, end: int) -> list[Chunk]:
    """The chunks of `text[start:end]`. Both ends must be places where a cut is safe."""
    marks = _marks(text, start, end)
    required = sorted({start, end, *marks, *_after_closing_tags(text, start, end)})
    cuts = [at for a, b in pairwise(required) for at in _cuts_by_size(text, a, b)]
    return [_chunk(text, a, b, marks.get(a)) for a, b in pairwise([*cuts, end])]


def _chunk(text: str, start: int, end: int, mark: Mark | None) -> Chunk:
    width = _CONTEXT
    while width < start and text[start - width : start].isspace():
        width *= 4
    own = text[start:end]
    closes: tuple[str, ...] = ()
    if ">" in own:
        closes = (*_CLOSING_TAG.findall(own), *["-->"] * ("-->" in own))
    return Chunk(own, text[max(start - width, 0) : start], mark, closes, own.count("\n"))


def _marks(text: str, start: int, end: int) -> dict[int, Mark]:
    marks: dict[int, Mark] = {}
    for found in _MARK.finditer(text, start, end + REACH):
        if found.start() >= end or len(marks) == _MOST_MARKS:
            break
        marks[found.start()] = _mark(found)
    for found in _UNDERLINE.finditer(text, start, end + REACH):
        title = text.rfind("\n", max(found.start() - 202, 0), found.start()) + 1
        is_title = _UNDERLINED.fullmatch(text, 0 if title == 1 else title, found.start())
        if is_title and start <= title < end and len(marks) < _MOST_MARKS:
            marks.setdefault(title, Mark("heading", text[title : found.start()].strip(), "=-".index(found[1]) + 1))
    return marks


def _mark(found: re.Match[str]) -> Mark:
    if found["hashes"]:
        title = (found["title"] or "").strip()
        closed = title.rstrip("#")
        return Mark("heading", closed.rstrip() if closed[-1:] in ("", " ", "\t") else title, len(found["hashes"]))
    if found["fence"]:
        is_bare = found["bare"] is not None and not found["bullet"]
        return Mark("bare fence" if is_bare else "fence", found["fence"], len(found["indent"].expandtabs(4)))
    return Mark("tag", found["tag"]) if found["tag"] else Mark("comment")


def _after_closing_tags(text: str, start: int, end: int) -> Iterator[int]:
    for _ in range(_MOST_MARKS):
        closing = _CLOSING_TAG.search(text, start, end)
        following = closing and _LINE_CUT.search(text, closing.end(), end)
        if not following:
            return
        start = following.end()
        yield start


def _cuts_by_size(text: str, start: int, end: int) -> Iterator[int]:
    yield start
    while end - start > _SIZE + _SIZE // 2:
        far = min(start + _LONG_LINE, end)
        found = _LINE_CUT.search(text, start + _SIZE, far) or _ANY_CUT.search(text, far, end)
        if not found:
            return
        start = found.end()
        yield start

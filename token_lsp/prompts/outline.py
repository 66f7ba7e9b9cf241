"""Finds sections, code blocks and comments from the marks on chunks, without reading the text again."""

from collections import Counter
from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from typing import Literal

from token_lsp.prompts.chunks import Chunk, Mark

SectionKind = Literal["heading", "tag", "text", "message"]

DEEPEST = 32
# These lay out a page. They are not how a prompt's author names its parts.
_HTML = {
    "a", "b", "blockquote", "body", "br", "center", "code", "details", "div", "em", "h1", "h2", "h3", "h4", "head",
    "html", "i", "img", "kbd", "li", "ol", "p", "picture", "pre", "script", "span", "strong", "sub", "sup",
    "table", "tbody", "td", "th", "thead", "tr", "ul",
}  # fmt: skip


@dataclass
class Outline:
    """The sections in document order, as columns. A section's chunks are `first` up to `end`."""

    titles: list[str] = field(default_factory=list)
    kinds: list[SectionKind] = field(default_factory=list)
    depths: list[int] = field(default_factory=list)
    firsts: list[int] = field(default_factory=list)
    ends: list[int] = field(default_factory=list)
    # From the chunk that opens one to the chunk that closes it, which is past the last if none does.
    code_blocks: dict[int, int] = field(default_factory=dict)
    comments: dict[int, int] = field(default_factory=dict)


def outline_of(chunks: Sequence[Chunk], ignored: Container[int] = ()) -> Outline:
    """The top-level sections cover every chunk. `ignored` chunks start no section."""
    outline = Outline()
    starts = _section_starts(chunks, ignored, outline)
    stack: list[tuple[int, int, int]] = []  # Each open section: its row, heading level, and furthest end.
    covered = 0

    def add(title: str, kind: SectionKind, first: int, end: int) -> None:
        outline.titles.append(title)
        outline.kinds.append(kind)
        outline.depths.append(len(stack))
        outline.firsts.append(first)
        outline.ends.append(end)

    def add_text_up_to(first: int) -> None:
        if covered < first:
            add("(text)" if covered else "(preamble)", "text", covered, first)

    for first, (mark, tag_end) in starts.items():
        while stack and (stack[-1][2] <= first or 0 < mark.level <= stack[-1][1]):
            row, _, end = stack.pop()
            outline.ends[row] = min(end, first)
            if not stack:
                covered = outline.ends[row]
        if not stack:
            add_text_up_to(first)
        if len(stack) < DEEPEST:
            end = tag_end or (stack[-1][2] if stack else len(chunks))
            add(f"<{mark.name}>" if tag_end else mark.name, "tag" if tag_end else "heading", first, end)
            stack.append((len(outline.titles) - 1, mark.level, end))
    if stack:
        covered = stack[0][2]
        stack.clear()
    add_text_up_to(len(chunks))
    return outline


def _section_starts(
    chunks: Sequence[Chunk], ignored: Container[int], outline: Outline
) -> dict[int, tuple[Mark, int | None]]:
    """Headings and closed tags by their first chunk, with where a tag ends."""
    starts: dict[int, tuple[Mark, int | None]] = {}
    tags: list[tuple[int, Mark]] = []
    open_names: Counter[str] = Counter()
    fence: Mark | None = None
    in_comment = False
    opened = 0
    for index, chunk in enumerate(chunks):
        mark = chunk.mark
        if fence:
            if not (mark and _ends(fence, mark)):
                continue
            outline.code_blocks[opened], fence = index, None
        elif mark and not in_comment:
            if mark.kind in ("fence", "bare fence"):
                outline.code_blocks[index], fence, opened = len(chunks), mark, index
                continue
            if mark.kind == "comment":
                outline.comments[index], in_comment, opened = len(chunks), True, index
            elif mark.kind == "heading" and index not in ignored:
                starts[index] = (mark, None)
            elif mark.kind == "tag" and mark.name.lower() not in _HTML and index not in ignored:
                tags.append((index, mark))
                open_names[mark.name] += 1
        if in_comment:
            if "-->" not in chunk.closes:
                continue
            outline.comments[opened], in_comment = index, False
        for name in chunk.closes:
            while open_names[name]:
                first, tag = tags.pop()
                open_names[tag.name] -= 1
                if tag.name == name:
                    if first < index or f"</{name}>" not in chunk.text.partition("\n")[0]:
                        starts[first] = (tag, index + 1)
                    break
    return dict(sorted(starts.items()))


def _ends(fence: Mark, mark: Mark) -> bool:
    return mark.kind == "bare fence" and mark.name.startswith(fence.name) and mark.level <= fence.level + 3

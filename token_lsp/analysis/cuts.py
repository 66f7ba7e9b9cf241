"""What trimming may drop from a file, in the order that it does."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from token_lsp.analysis.report import Report
from token_lsp.prompts.chunks import TAG_NAME
from token_lsp.prompts.includes import INLINE_CODE
from token_lsp.prompts.layout import Layout
from token_lsp.prompts.prompt import Passage
from token_lsp.text import quoted

_TAG = re.compile(INLINE_CODE + rf"|<(?P<end>/)?(?P<name>{TAG_NAME})(?:\s[^<>]{{0,300}})?(?<!/)>")
_TEMPLATE_BLOCKS = (
    re.compile(r"\{%[-+]?\s{0,9}(?P<end>end)?(?P<name>if|for|block|macro|call|filter|raw|with)\b"),
    re.compile(r"\{\{~?(?:[#^]>?|(?P<end>/))\s{0,9}(?P<name>[\w.]{1,80})"),
)


class Cut(NamedTuple):
    lines: range
    description: str


def _is_kept(title: str, keep: Sequence[str]) -> bool:
    return title.strip("<> ").casefold() in (name.strip("#<> ").casefold() for name in keep)


def _pairs(layout: Layout, pattern: re.Pattern[str], in_code: bool) -> Iterator[range]:
    opened = defaultdict(list)
    for line, _, match in layout.find(pattern, in_code=in_code):
        if not match["end"]:
            opened[match["name"]].append(line)
        elif opened[match["name"]]:
            yield range(opened[match["name"]].pop(), line + 1)


def _cuttable(layout: Layout) -> list[bool]:
    """For each line and for the end: whether a cut just before it splits no fence, comment, tag or block."""
    spans = [*layout.code_lines(), *_pairs(layout, _TAG, in_code=False)]
    spans += (span for pattern in _TEMPLATE_BLOCKS for span in _pairs(layout, pattern, in_code=True))
    for first, last in layout.outline.comments.items():
        tail = layout.chunks[last].text.partition("-->")[0] if last < len(layout.chunks) else ""
        spans.append(range(layout.lines[first], layout.lines[last] + tail.count("\n") + 1))
    changes = [0] * (layout.lines[-1] + 2)
    for span in spans:
        changes[span.start + 1] += 1
        changes[span.stop] -= 1
    return [depth == 0 for depth in accumulate(changes)]


def text_cuts(report: Report) -> list[Cut]:
    """Sections from the end. Then paragraphs, from the sections that have to stay."""
    source, keep = report.document.source, report.document.settings["keep"]
    layout, lines, shift = Layout(source.body), source.body.split("\n"), source.header.body_line
    outline, cuttable = layout.outline, _cuttable(layout)
    starts = [layout.lines[first] for first in outline.firsts]
    ends = [layout.lines[end] if end < len(layout.chunks) else len(lines) for end in outline.ends]
    titles = dict(zip(starts, outline.titles, strict=True))
    headings = {line for line, kind in zip(starts, outline.kinds, strict=True) if kind == "heading"}
    section_edges = {*starts, *ends}
    edges = [
        number
        for number, line in enumerate(lines)
        if line.strip()
        and cuttable[number]
        and (number in section_edges or number - 1 in headings or not lines[number - 1].strip() or number == 0)
        and not (number - 1 in headings and not lines[number - 1].lstrip().startswith("#"))  # An underline.
    ]
    blocks = [range(start, end) for start, end in pairwise([*edges, len(lines)])]

    protected: set[int] = set()
    ancestors: list[int] = []
    for title, depth, start, end in zip(outline.titles, outline.depths, starts, ends, strict=True):
        ancestors[depth:] = [bisect_right(edges, start) - 1]
        if _is_kept(title, keep):
            protected.update(ancestors, range(ancestors[-1], bisect_right(edges, end - 1)))

    groups: list[list[int]] = []  # Each section's own blocks, without those of its subsections.
    for index, block in enumerate(blocks):
        if not groups or block.start in section_edges:
            groups.append([])
        groups[-1].append(index)
    first_text = next((index for index, block in enumerate(blocks) if block.start not in headings), 0)
    if not protected:  # A prompt is never trimmed to nothing, or to its headings.
        protected.update(range(first_text + 1))

    def cut(first: int, last: int, what: str) -> Cut:
        start = blocks[first].start + shift
        return Cut(range(start, blocks[last].stop + shift), f"{what} at line {start + 1}")

    sections: list[Cut] = []
    paragraphs: list[Cut] = []
    for group in reversed(groups):
        title = titles.get(blocks[group[0]].start, "")
        if protected.isdisjoint(group) and group[0] > first_text:
            sections.append(cut(group[0], group[-1], f"the section {quoted(title)}" if title else "the text"))
        else:
            paragraphs += (cut(index, index, "the paragraph") for index in reversed(group) if index not in protected)
    return sections + paragraphs


def protected_messages(messages: Sequence[Passage], keep: Sequence[str]) -> set[int]:
    last_user = max((index for index, m in enumerate(messages) if m.role == "user"), default=len(messages) - 1)
    return {
        index
        for index, message in enumerate(messages)
        if index == last_user
        or message.role in ("system", "developer")
        or any(_is_kept(title, keep) for title in (message.role or "", *message.layout.outline.titles))
    }


def chat_cuts(report: Report, messages: Sequence[Passage], end: int | None) -> list[Cut]:
    """The oldest turns first. A turn is a user's message with the replies to it."""
    layout = Layout(report.document.source.text)
    cuttable = _cuttable(layout)
    edges = [*(message.role_line for message in messages), layout.lines[-1] + 1 if end is None else end]
    protected = protected_messages(messages, report.document.settings["keep"])
    turns: list[list[int]] = []
    for index, message in enumerate(messages):
        if index not in protected:
            if message.role == "user" or not turns or turns[-1][-1] != index - 1:
                turns.append([])
            turns[-1].append(index)
    spans = [(turn, range(edges[turn[0]], edges[turn[-1] + 1])) for turn in turns]
    return [
        Cut(span, f"the turn at line {span.start + 1} ({', '.join(str(messages[i].role) for i in turn)})")
        for turn, span in spans
        if span and span.stop < len(cuttable) and cuttable[span.start] and cuttable[span.stop]
    ]

"""Where a prompt's tokens are: by section, by include and by line."""

from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import accumulate
from operator import add
from typing import NamedTuple

from token_lsp.analysis.meter import Meter, scaled
from token_lsp.lazy import cached_property
from token_lsp.prompts.outline import SectionKind, outline_of
from token_lsp.prompts.prompt import Passage, Prompt


class Section(NamedTuple):
    """Sections come as a flat list in document order. Those of depth 0 add up to the total."""

    title: str
    kind: SectionKind
    depth: int
    line: int
    tokens: int


# A section as a plain tuple, which is five times quicker to make. Each keystroke makes them all.
Row = tuple[str, SectionKind, int, int, int]


@dataclass
class _Part:
    passage: Passage
    running: list[int]  # The tokens before each chunk and in all, with the attached files.
    attached: defaultdict[int, int] = field(default_factory=lambda: defaultdict(int))  # By line of the passage.


class Tally:
    def __init__(self, prompt: Prompt, meter: Meter) -> None:
        self._prompt, self._meter = prompt, meter
        layouts = [passage.layout for passage in prompt.passages]
        included = {layout: None for include in prompt.includes for layout in include.texts}
        meter.prepare({*layouts, *included})
        self.texts = [layout.text for layout in (*layouts, *included)]
        self.includes = [
            (include, sum(meter.total(layout) * times for layout, times in include.texts.items()))
            for include in prompt.includes
        ]
        has_text = any(layout.text for layout in layouts)
        self._attached = [(include, tokens) for include, tokens in self.includes if has_text and not include.is_spliced]
        self.tokens = sum(map(meter.total, layouts)) + sum(tokens for _, tokens in self._attached)
        self.parts_are_shares = False  # Known once the sections have been asked for.

    @cached_property
    def _parts(self) -> list[_Part]:
        measured = [(passage, *self._meter.running(passage.layout)) for passage in self._prompt.passages]
        self.parts_are_shares = any(is_share for _, _, is_share in measured)
        parts = [_Part(passage, running) for passage, running, _ in measured]
        self._attach([part for part in parts if part.passage.layout.text])
        return parts

    def _attach(self, parts: list[_Part]) -> None:
        starts = [part.passage.lines.source(0) for part in parts]
        for include, tokens in self._attached:
            part = parts[max(bisect_right(starts, include.line) - 1, 0)]
            part.attached[part.passage.lines.sent(include.line)] += tokens
        for part in parts:
            if part.attached:
                added = [0] * len(part.running)
                for line, tokens in part.attached.items():
                    added[part.passage.layout.chunk_at(line) + 1] += tokens
                part.running = list(map(add, part.running, accumulate(added)))

    def rescale(self, tokens: int) -> None:
        """Shares out a total that came from elsewhere."""
        edges = scaled([0, *accumulate(part.running[-1] for part in self._parts)], tokens)
        for part, start, end in zip(self._parts, edges, edges[1:], strict=False):
            part.running = scaled(part.running, end - start)
        self.tokens, self.parts_are_shares = tokens, True

    def sections(self) -> list[Row]:
        sections: list[Row] = []
        for part in self._parts:
            role = part.passage.role
            inner = _sections_of(part, depth=int(role is not None))
            if role is not None:
                sections.append((role, "message", 0, part.passage.role_line, part.running[-1]))
            if role is None or len(inner) > 1 or (inner and Section(*inner[0]).kind != "text"):
                sections += inner
        return sections

    def line_past(self, tokens: int) -> int:
        """The line of the file that has the first token after this many."""
        parts = [part for part in self._parts if part.running[-1]]
        if not parts:
            return 0
        tokens = max(min(tokens, self.tokens - 1), 0)
        for part in parts:
            if tokens < part.running[-1]:
                break
            tokens -= part.running[-1]
        layout = part.passage.layout
        index = min(bisect_right(part.running, tokens), len(layout.chunks)) - 1
        pieces = layout.chunks[index].by_line()
        lines = list(accumulate((piece.newlines for piece in pieces), initial=layout.lines[index]))
        attached = [0] * len(pieces)
        for line, added in part.attached.items():
            if layout.chunk_at(line) == index:
                attached[min(bisect_right(lines, line), len(pieces)) - 1] += added
        own = max(part.running[index + 1] - part.running[index] - sum(attached), 0)
        weights = self._meter.weights(pieces) if len(pieces) > 1 else [own]
        ends = list(map(add, scaled(list(accumulate(weights)), own), accumulate(attached)))
        return part.passage.lines.source(lines[min(bisect_right(ends, tokens - part.running[index]), len(pieces) - 1)])


def _sections_of(part: _Part, depth: int) -> list[Row]:
    layout, lines, running = part.passage.layout, part.passage.lines, part.running
    starts = layout.lines
    if all(run.own for run in lines.runs):
        outline = layout.outline
    else:  # A heading that was put in from elsewhere has no line of its own here.
        outline = outline_of(layout.chunks, {i for i, line in enumerate(starts) if not lines.is_own(line)})
    columns = zip(
        outline.titles,
        outline.kinds,
        [level + depth for level in outline.depths] if depth else outline.depths,
        lines.sources([starts[first] for first in outline.firsts]),
        [running[end] - running[first] for first, end in zip(outline.firsts, outline.ends, strict=True)],
        strict=True,
    )
    return list(columns)

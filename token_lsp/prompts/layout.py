"""A text with its chunks. A new layout takes over every chunk that an edit left alone."""

import re
from bisect import bisect_right
from collections.abc import Callable, Hashable, Iterator
from itertools import accumulate, compress, count
from operator import attrgetter
from typing import Any, NamedTuple, TypeVar

from token_lsp.lazy import cached_property
from token_lsp.monitoring import stats
from token_lsp.prompts.chunks import REACH, Chunk, cut
from token_lsp.prompts.outline import Outline, outline_of

T = TypeVar("T")

_IDENTITY = attrgetter("text", "context", "mark")
_STRUCTURE = attrgetter("mark", "closes")


class Found(NamedTuple):
    line: int
    offset: int
    match: re.Match[str]  # Within the chunk.


class Layout:
    def __init__(self, text: str) -> None:
        self.text = text
        self.totals: dict[object, int] = {}  # By tokenizer.
        self._columns: dict[object, list[Any]] = {}
        self._inherited: dict[object, tuple[list[Any], list[Any]]] = {}  # Each column, before and after an edit.

    @cached_property
    def chunks(self) -> list[Chunk]:
        return cut(self.text, 0, len(self.text))

    @property
    def is_cut(self) -> bool:
        """`check` can judge most files without ever cutting them."""
        return "chunks" in vars(self)

    def column(self, key: object, of: Callable[[list[Chunk]], list[T]]) -> list[T]:
        """A value for each chunk. `of` is asked only about those near the last edit."""
        if key not in self._columns:
            before, after = self._inherited.get(key, ([], []))
            self._columns[key] = before + of(self.chunks[len(before) : len(self.chunks) - len(after)]) + after
        return self._columns[key]

    @cached_property
    def offsets(self) -> list[int]:
        """Where each chunk starts, and where the last one ends."""
        return [0, *accumulate(self.column("length", lambda chunks: [len(chunk.text) for chunk in chunks]))]

    @cached_property
    def lines(self) -> list[int]:
        """The same, in lines."""
        return [0, *accumulate(self.column("newlines", lambda chunks: [chunk.newlines for chunk in chunks]))]

    @cached_property
    def outline(self) -> Outline:
        return outline_of(self.chunks)

    def chunk_at(self, line: int) -> int:
        return max(min(bisect_right(self.lines, line), len(self.chunks)) - 1, 0)

    def code_lines(self) -> list[range]:
        """Each code block, with its fences."""
        return [range(self.lines[a], self.lines[b] + 1) for a, b in self.outline.code_blocks.items()]

    def find(self, pattern: re.Pattern[str], *, in_code: bool) -> Iterator[Found]:
        """The matches that have a named group. A pattern can so pass over text, such as inline code."""
        if not self.is_cut and not any(_matches(pattern, self.text)):
            return
        matches = self.column(pattern, lambda chunks: [tuple(_matches(pattern, chunk.text)) for chunk in chunks])
        hits = list(compress(count(), matches))
        if hits and not in_code:
            code = {index for first, end in self.outline.code_blocks.items() for index in range(first, end)}
            hits = [index for index in hits if index not in code]
        for index in hits:
            for line, match in matches[index]:
                yield Found(self.lines[index] + line, self.offsets[index] + match.start(), match)

    def edited(self, text: str) -> "Layout":
        old = self.text
        if text == old:
            return self
        if not (old and text and self.is_cut):
            return Layout(text)
        before = _shared_length(old, text, min(len(old), len(text)), from_end=False)
        after = _shared_length(old, text, min(len(old), len(text)) - before, from_end=True)
        # One chunk more than the reach, as a run of white space can carry an edit's effect further.
        first = max(bisect_right(self.offsets, before - REACH) - 2, 0)
        end = min(bisect_right(self.offsets, len(old) - after + REACH) + 1, len(self.chunks))
        replaced = self.chunks[first:end]
        known = {_IDENTITY(chunk): chunk for chunk in replaced}
        fresh = cut(text, self.offsets[first], self.offsets[end] + len(text) - len(old))
        fresh = [known.get(_IDENTITY(chunk), chunk) for chunk in fresh]
        layout, made = Layout(text), set(fresh) - set(replaced)
        layout.chunks = self.chunks[:first] + fresh + self.chunks[end:]
        stats.looked_up("chunks", len(layout.chunks) - len(made), len(made))
        layout._inherited = {key: (values[:first], values[end:]) for key, values in list(self._columns.items())}
        same_structure = list(map(_STRUCTURE, fresh)) == list(map(_STRUCTURE, replaced))
        # Whether a tag closes on its own line is in the text, not in the structure.
        if same_structure and "outline" in vars(self) and not any(c.closes for c in made):
            layout.outline = self.outline
        return layout


def _matches(pattern: re.Pattern[str], text: str) -> Iterator[tuple[int, re.Match[str]]]:
    line = at = 0
    for match in pattern.finditer(text):
        if match.lastgroup:
            line += text.count("\n", at, match.start())
            at = match.start()
            yield line, match


def _shared_length(a: str, b: str, most: int, *, from_end: bool) -> int:
    """How much two texts share at one end, to within a few characters. Slices compare at memory speed."""
    shared, step = 0, 1 << 15
    while step >= 32:
        reach = shared + step
        if reach <= most and (
            a[len(a) - reach : len(a) - shared] == b[len(b) - reach : len(b) - shared]
            if from_end
            else a[shared:reach] == b[shared:reach]
        ):
            shared = reach
        else:
            step //= 4
    return shared


class Layouts:
    """The layouts of one run of the pipeline, by a name for each text. The next run starts from them."""

    def __init__(self, earlier: "Layouts | None" = None) -> None:
        self._earlier = dict(earlier._current) if earlier else {}
        self._current: dict[Hashable, Layout] = {}

    def of(self, name: Hashable, text: str) -> Layout:
        known = self._current.get(name) or self._earlier.pop(name, None)
        layout = self._current[name] = known.edited(text) if known else Layout(text)
        return layout

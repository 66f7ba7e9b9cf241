"""A file as a format reads it, and the prompt that comes out."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from token_lsp.diagnostics import Diagnostic
from token_lsp.files import Files
from token_lsp.lazy import cached_property
from token_lsp.prompts.front_matter import FrontMatter
from token_lsp.prompts.layout import Layout, Layouts
from token_lsp.prompts.line_map import LineMap


@dataclass(frozen=True)
class Passage:
    """Text that is tokenized in one piece: a body, or one message of a chat."""

    layout: Layout
    lines: LineMap
    role: str | None = None
    role_line: int = 0
    name: str | None = None  # The speaker's, which some providers charge for.


@dataclass(frozen=True)
class Include:
    path: Path
    written: str
    line: int
    texts: Mapping[Layout, int]  # The file and all that it includes in turn, with how often each is sent.
    is_spliced: bool = False  # Its text is already part of a passage.


@dataclass(frozen=True)
class Prompt:
    passages: Sequence[Passage]
    includes: Sequence[Include] = ()
    unresolved: Sequence[str] = ()
    template: Literal["rendered", "as-written"] | None = None
    problems: Sequence[Diagnostic] = ()
    messages_end: int | None = None  # The line after the last message, if the file goes on.

    @property
    def is_chat(self) -> bool:
        return bool(self.passages) and self.passages[0].role is not None


@dataclass(frozen=True)
class Source:
    text: str
    path: Path | None
    header: FrontMatter
    files: Files
    layouts: Layouts

    @cached_property
    def body(self) -> str:
        return self.text[self.header.body_offset :]

    def passage(self, text: str, line: int, name: Hashable = "body") -> Passage:
        return Passage(self.layouts.of(name, text), LineMap.starting_at(line))

    def body_passage(self) -> Passage:
        return self.passage(self.body, self.header.body_line)

    def whole_passage(self) -> Passage:
        return self.passage(self.text, 0)

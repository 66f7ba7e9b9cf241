"""Makes the messages of a chat out of a rendered text."""

from dataclasses import dataclass, field

from token_lsp.prompts.line_map import LineMap
from token_lsp.prompts.prompt import Passage, Source
from token_lsp.text import TooLarge

_MOST_MESSAGES = 100_000


@dataclass
class Chat:
    source: Source
    lines: LineMap  # Of the whole text.
    messages: list[Passage] = field(default_factory=list)

    def add(self, role: str, role_line: int, content: str, line: int, name: str | None = None) -> None:
        """Both lines are in the whole text."""
        if len(self.messages) == _MOST_MESSAGES:
            raise TooLarge(f"The chat has more than the limit of {_MOST_MESSAGES:,} messages.")
        layout = self.source.layouts.of(("message", len(self.messages)), content)
        lines = self.lines.between(line, line + content.count("\n"))
        self.messages.append(Passage(layout, lines, role, self.lines.source(role_line), name))


def lines_before(text: str, part: str) -> int:
    """How many lines were stripped from the start of `text` to leave `part`."""
    return text.count("\n", 0, text.find(part))

"""Finds a file's front matter."""

import re
from dataclasses import dataclass
from typing import Any

from token_lsp.prompts import yaml_source
from token_lsp.prompts.yaml_source import Entry, Yaml
from token_lsp.text import TooLarge

MAX_BYTES = 256 * 1024

_BLANKS = r"(?:[ \t]*\n){0,100}"
DASHES = re.compile(_BLANKS + r"(---)[ \t]*\n")
DASHES_OR_PLUSES = re.compile(_BLANKS + r"[ \t]*(---|\+\+\+)[ \t]*\n")
DASHES_AFTER_COMMENTS = re.compile(r"(?:(?:#.*|[ \t]*)\n){0,1000}(---)[ \t]*\n")

# Two rules with prose between them are not front matter.
_STARTS_WITH_KEY = re.compile(r"(?:[ \t]*(?:#.*)?\n){0,1000}+[ \t]*(?:[\w\"'$][\w .$\"'-]{0,60}:|\{|\Z)")
_OUR_KEY = re.compile(r"(?:.+\n){0,30}?(?:model|budget|reserve|tokenizer|token-lsp)[ \t]*:", re.IGNORECASE)


@dataclass(frozen=True)
class FrontMatter:
    yaml: Yaml | None = None
    first_line: int = 0  # Of the YAML, after the opening fence.
    body_line: int = 0
    body_offset: int = 0
    is_unclosed: bool = False  # It has our keys, but no closing fence.

    @property
    def values(self) -> dict[Any, Any]:
        return self.yaml.values if self.yaml else {}

    def value(self, *path: str) -> Any:
        found: Any = self.values
        for key in path:
            found = found.get(key) if isinstance(found, dict) else None
        return found

    def entry(self, *path: str | int) -> Entry | None:
        """With the lines of the file."""
        found = self.yaml and self.yaml.entry(*path)
        if not found:
            return None
        start, end = ((line + self.first_line, column) for line, column in (found.value_start, found.value_end))
        return found._replace(line=found.line + self.first_line, value_start=start, value_end=end)


def fenced(text: str, opening: re.Pattern[str] = DASHES) -> FrontMatter:
    opened = opening.match(text)
    if not opened:
        return FrontMatter()
    closed = re.compile(rf"\n{re.escape(opened[1])}[ \t]*(?:\n|\Z)").search(text, opened.end() - 1)
    if not closed:
        return FrontMatter(is_unclosed=bool(_OUR_KEY.match(text, opened.end())))
    source = text[opened.end() : closed.start() + 1]
    if not _STARTS_WITH_KEY.match(source):
        return FrontMatter()
    if len(source.encode()) > MAX_BYTES:
        raise TooLarge("The front matter is larger than the limit of 256 KiB.")
    first_line = opened[0].count("\n")
    return FrontMatter(yaml_source.parse(source), first_line, first_line + source.count("\n") + 1, closed.end())


def whole_file(text: str) -> FrontMatter:
    """For formats that are YAML throughout."""
    return FrontMatter(yaml_source.parse(text), 0, text.count("\n") + 1, len(text))

"""A document's text, exactly as the editor has it, and positions in the editor's own units."""

import re
from bisect import bisect_left
from dataclasses import dataclass, replace
from functools import cached_property

from lsprotocol.types import Position, Range

from token_lsp.text import split_lines

_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
_LINE_TO_LF = re.compile(r"[^\n]*\n|[^\n]+")
_LONE_CR = re.compile(r"\r(?!\n)")
_NOT_AN_ESCAPED_BYTE = re.compile("[\ud800-\udc7f\udd00-\udfff]")


@dataclass(frozen=True)
class Dialect:
    encoding: str = "utf-16"
    cr_ends_line: bool = True  # As the specification says. In Neovim and Helix it does not.

    def split(self, text: str) -> list[str]:
        return split_lines(text) if self.cr_ends_line else _LINE_TO_LF.findall(text)

    def content(self, line: str) -> str:
        if line.endswith("\n"):
            return line[:-1].removesuffix("\r")
        return line.removesuffix("\r") if self.cr_ends_line else line

    def codec(self, text: str) -> tuple[str, str, int]:
        """Its name, the error handler that keeps `text` whole, and the bytes in one unit."""
        name, unit = _CODECS[self.encoding]
        # Neovim sends a file's invalid bytes as they are, and counts each as one.
        has_only_bytes = unit == 1 and (text.isascii() or not _NOT_AN_ESCAPED_BYTE.search(text))
        return name, "surrogateescape" if has_only_bytes else "surrogatepass", unit

    def width(self, text: str) -> int:
        if text.isascii():
            return len(text)
        name, errors, unit = self.codec(text)
        return len(text.encode(name, errors)) // unit


@dataclass(frozen=True, eq=False)
class Buffer:
    lines: list[str]  # With their ends. The last has none, and may be empty.
    version: int
    dialect: Dialect
    is_in_sync: bool = True  # False once a change was lost.

    @staticmethod
    def of(text: str, version: int, dialect: Dialect) -> "Buffer":
        return Buffer(_ended(dialect.split(text), dialect), version, dialect)

    @cached_property
    def text(self) -> str:
        return "".join(self.lines)

    def edited(self, span: Range, new_text: str) -> "Buffer":
        (first, start), (last, end) = sorted((self._clamped(span.start), self._clamped(span.end)))
        name, errors, unit = self.dialect.codec(self.lines[first] + new_text + self.lines[last])
        # In the editor's own units, so that even half a character is edited as the editor did it.
        head, tail = (self.lines[line].encode(name, errors) for line in (first, last))
        data = head[: start * unit] + new_text.encode(name, errors) + tail[end * unit :]
        text = data.decode(name, errors) if _decodes(data, name, errors) else data.decode(name, "surrogateescape")
        if first and self.lines[first - 1].endswith("\r"):  # It may have just gained its LF.
            first -= 1
            text = self.lines[first] + text
        lines = self.lines[:first] + self.dialect.split(text) + self.lines[last + 1 :]
        return replace(self, lines=_ended(lines, self.dialect))

    def _clamped(self, position: Position) -> tuple[int, int]:
        line = min(position.line, len(self.lines) - 1)
        width = self.dialect.width(self.dialect.content(self.lines[line]))
        return line, width if position.line > line else min(position.character, width)

    def index_of(self, position: Position) -> tuple[int, int]:
        """The editor's line, and the code points before the position on it."""
        line, column = self._clamped(position)
        name, errors, unit = self.dialect.codec(self.lines[line])
        before = self.lines[line].encode(name, errors)[: column * unit]
        return line, len(before.decode(name, errors if _decodes(before, name, errors) else "ignore"))

    def text_in(self, span: Range) -> str:
        (first, start), (last, end) = sorted((self.index_of(span.start), self.index_of(span.end)))
        text = "".join(self.lines[first : last + 1])
        return text[start : len(text) - len(self.lines[last]) + end]

    # The pipeline ends a line at any CR, so its line numbers can run ahead of the editor's.

    @cached_property
    def _editor_lines(self) -> list[int] | None:
        if self.dialect.cr_ends_line or "\r" not in self.text or not _LONE_CR.search(self.text):
            return None
        return [number for number, line in enumerate(self.lines) for _ in range(len(_LONE_CR.findall(line)) + 1)]

    @property
    def has_own_line_numbers(self) -> bool:
        return self._editor_lines is not None

    def editor_line(self, line: int) -> int:
        lines = self._editor_lines
        return lines[min(line, len(lines) - 1)] if lines else min(line, len(self.lines) - 1)

    def pipeline_line(self, editor_line: int) -> int:
        return bisect_left(self._editor_lines, editor_line) if self._editor_lines else editor_line

    def content(self, line: int) -> str:
        """Of one of the pipeline's lines, as are the rest."""
        return self.dialect.content(self.lines[self.editor_line(line)])

    def position(self, line: int, index: int | None = None) -> Position:
        """After `index` code points, or at the end of the line."""
        return Position(self.editor_line(line), self.dialect.width(self.content(line)[:index]))

    def line_range(self, line: int) -> Range:
        return Range(self.position(line, 0), self.position(line))


def _ended(lines: list[str], dialect: Dialect) -> list[str]:
    if not lines or dialect.content(lines[-1]) != lines[-1]:
        lines.append("")
    return lines


def _decodes(data: bytes, name: str, errors: str) -> bool:
    """Only a position inside a UTF-8 character, on a line that has a lone surrogate, does not."""
    try:
        return name != "utf-8" or errors == "surrogateescape" or data.decode(name, errors) is not None
    except UnicodeDecodeError:
        return False

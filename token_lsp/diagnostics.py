"""Problems are values: bad input yields a result plus diagnostics, not an exception."""

from dataclasses import dataclass
from typing import Literal

Severity = Literal["error", "warning", "information"]

CODES = {
    "over-budget": "The prompt is over its token budget.",
    "maybe-over-budget": "The range of an approximate count straddles the budget.",
    "near-budget": "The prompt uses most of its budget.",
    "format-limit": "The prompt is past a limit of the tool that reads it.",
    "unknown-model": "The model is not known, so the count is an estimate.",
    "bad-setting": "A setting has a value that cannot be used.",
    "include": "An included file could not be counted.",
    "template": "The template did something that the sandbox refuses.",
    "too-large": "The input is past one of token-lsp's limits.",
    "out-of-sync": "The server lost one of the editor's edits.",
    "too-much-growth": "The prompt grew by more than --max-growth.",
}


@dataclass(frozen=True)
class Diagnostic:
    code: str
    severity: Severity
    line: int  # From 0, as everywhere inside; output adds 1.
    message: str

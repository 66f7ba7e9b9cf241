"""Annotations for GitHub Actions."""

from collections import Counter
from collections.abc import Sequence

from token_lsp.cli.output import Result, text
from token_lsp.text import printable

_LEVELS = {"error": "error", "warning": "warning", "information": "notice"}
_IN_MESSAGE = {"%": "%25", "\r": "%0D", "\n": "%0A"}
_IN_PROPERTY = _IN_MESSAGE | {":": "%3A", ",": "%2C"}


def _escaped(value: str, escapes: dict[str, str]) -> str:
    return printable("".join(escapes.get(character, character) for character in value))


def _annotate(level: str, name: str, line: int, title: str, message: str) -> None:
    file, title = _escaped(name.removeprefix("./"), _IN_PROPERTY), _escaped(title, _IN_PROPERTY)
    print(f"::{level} file={file},line={line + 1},title={title}::{_escaped(message, _IN_MESSAGE)}")


def write(results: Sequence[Result]) -> None:
    for name, report, change in results:
        if change and change.tokens:
            _annotate("notice", name, 0, "token-lsp change", str(change))
        for found in report.diagnostics:
            _annotate(_LEVELS[found.severity], name, found.line, f"token-lsp {found.code}", found.message)
    print(text.summary(len(results), Counter(d.severity for result in results for d in result.report.diagnostics)))

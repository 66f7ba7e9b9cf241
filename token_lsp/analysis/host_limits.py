"""Checks a file against the limits of the tool that reads it, in that tool's own unit."""

from collections.abc import Iterator

from token_lsp.analysis.report import Report
from token_lsp.analysis.tally import Tally
from token_lsp.diagnostics import Diagnostic
from token_lsp.prompts.format import HostLimit
from token_lsp.prompts.prompt import Source

_SUBJECTS = {"file": "The file", "body": "The text", "description": "The description"}


def limit_diagnostics(report: Report, tally: Tally) -> Iterator[Diagnostic]:
    source = report.document.source
    for limit in report.document.format.limits:
        most = report.document.settings.host_limit(limit.name)
        before = None if most is None else limit.used_before(source)
        if most is None or before is None:
            continue
        if limit.unit == "tokens":
            count = report.count
            excess = (count.show(), tally.line_past(most)) if count and count.low > most else None
        else:
            excess = _excess(limit, source, max(most - before, 0))
        if excess:
            shared = f", of which the files in the folders above use {before:,}" if before else ""
            verb = "limit" if limit.severity == "error" else "advised limit"
            message = (
                f"{_SUBJECTS[limit.of]} has {excess[0]} {limit.unit}; the {verb} is {most:,}{shared}. "
                f"{limit.consequence} (Setting: limits.{limit.name})"
            )
            yield Diagnostic("format-limit", limit.severity, excess[1], message)


def _excess(limit: HostLimit, source: Source, most: int) -> tuple[str, int] | None:
    """The size and the line where the cut falls, if the text is too long."""
    if limit.of == "description":
        entry = source.header.entry("description")
        size = len(entry.written.strip()) if entry and isinstance(entry.written, str) else 0
        return (f"{size:,}", entry.line) if entry and size > most else None
    text, first_line = (source.text, 0) if limit.of == "file" else (source.body, source.header.body_line)
    if limit.unit == "lines":
        size, line = text.count("\n") + (text[-1:] not in ("", "\n")), most
    elif limit.unit == "characters":
        size, line = len(text), text.count("\n", 0, most)
    elif len(text) * 4 <= most:
        return None
    else:
        data = text.encode()
        size, line = len(data), data.count(b"\n", 0, most) if len(data) > most else 0
    return (f"{size:,}", first_line + line) if size > most else None

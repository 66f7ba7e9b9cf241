"""Inlay hints, the code lens and document links: pure views of a report."""

from collections.abc import Iterator
from typing import Any

from lsprotocol import types

from token_lsp.analysis.report import Report
from token_lsp.lsp.tracked import Analysis


def _labels(report: Report, lines: range) -> Iterator[tuple[int, str]]:
    settings = report.document.settings
    if settings["total-hint"] and 0 in lines:
        yield 0, report.headline()
    if not report.document.is_prompt:
        return
    shown = {"message": settings["message-hints"], "text": False} | dict.fromkeys(
        ("heading", "tag"), settings["section-hints"]
    )
    deepest = settings["section-depth"] + bool(report.document.prompt and report.document.prompt.is_chat)
    for _, kind, depth, line, tokens in report.section_rows:
        if line in lines and shown[kind] and depth < deepest:
            yield line, f"{report.show_part(tokens)} token{'s' * (tokens != 1)} · {report.share(tokens)}"
    for include, tokens in report.includes if settings["include-hints"] and report.count else ():
        if include.line in lines and report.count:
            yield include.line, f"+{report.count.show(tokens)} token{'s' * (tokens != 1)}"


def inlay_hints(analysis: Analysis, span: types.Range) -> list[dict[str, Any]]:
    """As plain data, since Neovim asks for all the hints of a large file at once."""
    buffer = analysis.buffer
    lines = range(buffer.pipeline_line(span.start.line), buffer.pipeline_line(span.end.line + 1))
    ends = ((buffer.position(line), label) for line, label in _labels(analysis.report, lines))
    hints = sorted(((end.line, end.character, label) for end, label in ends), key=lambda hint: hint[0])
    return [
        {"position": {"line": line, "character": character}, "label": label, "paddingLeft": True}
        for line, character, label in hints
    ]


def code_lenses(analysis: Analysis, uri: str) -> list[types.CodeLens]:
    report = analysis.report
    if not (report.document.settings["code-lens"] and report.document.is_prompt and report.count):
        return []
    title = " · ".join(filter(None, [report.headline(), report.show_cost(), "compare models"]))
    start = types.Position(0, 0)
    return [types.CodeLens(types.Range(start, start), types.Command(title, "tokenLsp.compare", arguments=[uri]))]


def document_links(analysis: Analysis) -> list[types.DocumentLink]:
    buffer, links = analysis.buffer, []
    for include, _ in analysis.report.includes:
        start = buffer.content(include.line).rfind(include.written)
        if start >= 0:
            ends = (buffer.position(include.line, index) for index in (start, start + len(include.written)))
            links.append(types.DocumentLink(types.Range(*ends), include.path.as_uri()))
    return links

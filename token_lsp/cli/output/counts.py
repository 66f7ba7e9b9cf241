"""`count` for people: totals, the section tree, and the comparison of models."""

from collections.abc import Iterable, Sequence

from token_lsp.analysis.comparison import HEADS, row_of
from token_lsp.analysis.report import Report
from token_lsp.cli import terminal
from token_lsp.cli.output import Result
from token_lsp.project.agents import Loaded
from token_lsp.text import printable


def write(files: Sequence[Sequence[Result]], with_sections: bool) -> None:
    """Each file has one result for each model."""
    for results in files:
        name, report, _ = results[0]
        if len(results) == 1:
            print(f"{terminal.shown(name)}: {_total(report)}")
        else:
            print(terminal.shown(name))
            terminal.print_table(HEADS, (row_of(result.report) for result in results))
        if report.document.prompt and (unfilled := report.document.prompt.unresolved):
            print(f"  unfilled: {printable(', '.join(unfilled), 200)}")
        if with_sections:
            _write_sections(report)
    _write_reasons(result.report for results in files for result in results)


def _total(report: Report) -> str:
    count = report.count
    span = f"{count.low:,} to {count.high:,}" if count and count.approximate and count.low < count.high else None
    parts = [terminal.styled(report.headline(), bold=True), span, report.show_cost()]
    return " · ".join(part for part in parts if part)


def _write_sections(report: Report) -> None:
    from rich.cells import cell_len, set_cell_size

    shown = report.document.source.files.shown
    rows = [(s.line, "  " * s.depth + printable(s.title, 60), s.tokens) for s in report.sections]
    rows += [(include.line, f"→ {printable(shown(include.path))}", tokens) for include, tokens in report.includes]
    if not rows or not report.count:
        return
    figure_width = max(len(report.show_part(tokens)) for _, _, tokens in rows)
    room = terminal.width() - figure_width - 9
    bar_size = max(min(room // 3, 20), 3)
    title_width = max(min(max(cell_len(title) for _, title, _ in rows), room - bar_size), 1)
    for _, title, tokens in rows:
        fitted = title if cell_len(title) <= title_width else set_cell_size(title, title_width - 1) + "…"
        bar = terminal.styled(terminal.bar(tokens, report.count.tokens, bar_size), fg="cyan")
        # The bar comes first, so that no line starts with a user's text.
        print(f"  {bar} {report.show_part(tokens):>{figure_width}} {report.share(tokens):>4} {fitted}")


def _write_reasons(reports: Iterable[Report]) -> None:
    for reason in dict.fromkeys(report.count.reason for report in reports if report.count):
        if reason:
            print(terminal.styled(f"≈ {reason}", dim=True))


def write_agent(loaded: Loaded, results: Sequence[Result]) -> None:
    if not results:
        print(f"{loaded.agent.name} loads no file from here on every request.")
        return
    print(f"{loaded.agent.name} always loads {_total(loaded.total)}")
    rows = [
        (
            str(report.count.show() if report.count else "?"),
            name + ("" if item.part == "file" else f" ({item.part})"),
        )
        for item, (name, report, _) in zip(loaded.items, results, strict=True)
    ]
    terminal.print_table(("Tokens", "File"), rows, left=(1,))
    _write_reasons([loaded.total])
